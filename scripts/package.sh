#!/usr/bin/env bash
# Usage: VERSION=1.2.0 package.sh NFPM BINARY DEBIAN_ARCH
# Writes the static binary and its Debian package to dist/. The same commit gives the same bytes.
set -euo pipefail
nfpm=$1 binary=$2
export ARCH=$3 LC_ALL=C

SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || stat -c %Y go.mod)}
STAGE=$(mktemp -d)
export SOURCE_DATE_EPOCH STAGE
trap 'rm -rf "$STAGE"' EXIT
umask 022

root=$STAGE/root
doc=$root/usr/share/doc/snowface
put() { install -D -m 644 "$@"; }

install -D "$binary" "$root/usr/bin/snowface"
put configs/snowface.yaml "$STAGE/snowface.yaml"
put -t "$root/usr/lib/systemd/system" systemd/*.service
put -t "$root/usr/lib/systemd/user" systemd/user/*.service
put -t "$root/usr/lib/udev/rules.d" systemd/*.rules
put systemd/snowface.sysusers "$root/usr/lib/sysusers.d/snowface.conf"
put packaging/completion.bash "$root/usr/share/bash-completion/completions/snowface"
put LICENSE "$doc/copyright"
cp -r --no-preserve=mode docs/. "$doc"
put -t "$doc/examples" configs/*.yaml

go build -o "$STAGE/snowface" ./cmd/snowface
scripts/man-page.sh "$STAGE/snowface" | gzip -9n | put /dev/stdin "$root/usr/share/man/man1/snowface.1.gz"
find "$STAGE" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +

install -D "$binary" "dist/snowface_${VERSION}_$ARCH"
"$nfpm" package --config packaging/nfpm.yaml --packager deb --target "dist/snowface_${VERSION}_$ARCH.deb"
