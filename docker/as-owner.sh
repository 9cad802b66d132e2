# Runs a command as the owner of the results folder, with no capabilities left.
exec setpriv --reuid "$(stat -c %u /results)" --regid "$(stat -c %g /results)" --clear-groups "$@"
