# Runs a command as the owner of the working directory, with no capabilities left.
exec setpriv --reuid "$(stat -c %u .)" --regid "$(stat -c %g .)" --clear-groups "$@"
