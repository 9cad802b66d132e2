from soccer_cli.main import main

main()
