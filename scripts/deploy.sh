#!/usr/bin/env bash
# Usage: VERSION=1.2.0 [SSH='ssh -p 2222'] deploy.sh USER@HOST
# Builds the package for a board and has deploy-on-board.sh install it there.
set -euo pipefail
host=$1

work=$(mktemp -d)
read -ra ssh <<<"${SSH:-ssh}"
# One connection serves every step, so a password is typed once.
ssh+=(-o ControlMaster=auto -o "ControlPath=$work/ssh" -o ControlPersist=10m -o ConnectTimeout=30 -o ServerAliveInterval=15)
trap '"${ssh[@]}" -O exit -- "$host" 2>/dev/null; rm -rf "$work"' EXIT

# Not uname: a 32-bit system may run a 64-bit kernel.
arch=$("${ssh[@]}" -n -- "$host" dpkg --print-architecture) || {
	echo "Could not ask $host for its architecture. It must be reachable by SSH, and run Raspberry Pi OS or another Debian." >&2
	exit 1
}
case $arch in
arm64 | armhf | amd64) echo "$host is $arch" ;;
*)
	echo "$host is $arch, and there are packages for arm64, armhf and amd64 only." >&2
	exit 1
	;;
esac

make --no-print-directory "package-$arch"
cp "dist/snowface_${VERSION}_$arch.deb" "$work/new.deb"
cp scripts/deploy-on-board.sh "$work/"

# shellcheck disable=SC2016 # the board expands these
folder=$(tar -c -C "$work" new.deb deploy-on-board.sh |
	"${ssh[@]}" -- "$host" 'folder=$(mktemp -d) && tar -x -m -C "$folder" && echo "$folder"')

[[ ! -t 0 ]] || ssh+=(-t -o LogLevel=error) # sudo may ask for a password
"${ssh[@]}" -- "$host" "\$(test \$(id -u) = 0 || echo sudo) bash $folder/deploy-on-board.sh"
