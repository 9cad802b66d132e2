# Swaps the real server for the embedded one, which takes the same options.
services:
  server:
    image: ${SOCCER_IMAGE:-soccer-agent:local}
    pull_policy: never
    entrypoint: [soccer, server, --host, 0.0.0.0]
