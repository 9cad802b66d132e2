#!/bin/sh
# Makes local stand-ins for the Python and Mosquitto images from Debian's packages, for machines
# that cannot pull images. It needs root and debootstrap, and prints the variables that select them.
set -eu
image=soccer-stand-in:bookworm
if ! docker image inspect "$image" >/dev/null 2>&1; then
    root=$(mktemp -d)
    trap 'rm -rf "$root"' EXIT
    chmod 755 "$root"
    debootstrap --variant=minbase --include=python3-venv,ca-certificates,mosquitto,mosquitto-clients \
        bookworm "$root" >&2
    rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*
    # pip in the image trusts what this machine trusts.
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
    printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' > "$root/etc/pip.conf"
    tar -C "$root" -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' - "$image" >&2
fi
echo "PYTHON_IMAGE=$image MOSQUITTO_IMAGE=$image"
