#!/usr/bin/env bash
# Usage: image.sh CACHE
# Prints the name of a folder in CACHE with a small arm64 Debian for QEMU's virt machine: vmlinuz,
# initrd.cpio, disk.img and the SSH key of its user pi. It is built again when this recipe changes.
# The release is this machine's own. Packages are unpacked and never configured, which would take
# many minutes under emulation; guest/ holds what their scripts would have made.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

[[ -n ${FAKEROOTKEY:-} ]] || exec fakeroot "$0" "$@"

guest=$(realpath "$(dirname "$0")/guest")
recipe=$(find "$0" "$guest" -type f | sort | xargs cat | sha256sum)
out=$(realpath -m "$1/board-${recipe:0:12}")
echo "$out"
[[ ! -e $out/disk.img ]] || exit 0

exec >&2
mkdir -p "$out"
work=$(mktemp -d "$out/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
umask 022

download() {
	mkdir -p lists/partial cache/archives/partial
	touch status
	local -a apt=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work/cache"
		-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root -o Debug::NoLocking=true)
	apt-get "${apt[@]}" update
	apt-get "${apt[@]}" install --download-only --no-install-recommends '?essential' usr-is-merged mawk \
		systemd-sysv udev dbus kmod procps sudo openssh-server mosquitto mosquitto-clients ffmpeg libcamera-tools
	apt-get "${apt[@]}" download busybox-static \
		"$(apt-cache "${apt[@]}" show linux-image-arm64 | awk '/^Depends:/ { print $2; exit }')"
}

unpack_system() {
	mkdir -p root/usr/{bin,sbin,lib} root/var/lib/dpkg/{info,updates}
	ln -s usr/bin usr/sbin usr/lib root/
	local deb name
	for deb in cache/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C root --keep-directory-symlink --exclude=./usr/share/{doc,locale,man}
		# dpkg needs the entry to satisfy dependencies, and warns without a file list.
		{ dpkg-deb --field "$deb" && printf 'Status: install ok installed\n\n'; } >>root/var/lib/dpkg/status
		name=${deb##*/}
		touch "root/var/lib/dpkg/info/${name%%_*}"{,:arm64}.list
	done
	echo 1 >root/var/lib/dpkg/info/format
}

configure_system() {
	cp -r --no-preserve=ownership "$guest"/etc root/
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	echo 'pi:*:1000:100::/home/pi:/bin/bash' >>root/etc/passwd
	ln -s mawk root/usr/bin/awk
	ln -s blas/libblas.so.3 lapack/liblapack.so.3 root/usr/lib/aarch64-linux-gnu/
	ln -sf /run root/var/run
	systemd-machine-id-setup --root=root 2>/dev/null
	local unit
	mkdir -p root/etc/systemd/system/multi-user.target.wants
	for unit in ssh mosquitto systemd-networkd; do
		ln -s "/lib/systemd/system/$unit.service" root/etc/systemd/system/multi-user.target.wants/
	done
	for unit in getty.target systemd-logind.service; do
		ln -s /dev/null "root/etc/systemd/system/$unit"
	done

	rm -f "$out"/key{,.pub}
	ssh-keygen -q -t ed25519 -N '' -C pi -f "$out/key"
	ssh-keygen -q -t ed25519 -N '' -C board -f root/etc/ssh/ssh_host_ed25519_key
	install -D -m 644 "$out/key.pub" root/home/pi/.ssh/authorized_keys
	chown -R 1000:100 root/home/pi
}

# Prints the files of the named modules, each after those that it needs.
module_files() {
	modprobe -d kernel -S "$release" --show-depends -a "$@" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

install_kernel() {
	mkdir -p kernel/usr/lib initrd/{modules,dev,root}
	ln -s usr/lib kernel/
	dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x -C kernel --keep-directory-symlink
	release=$(ls kernel/lib/modules)
	depmod -b kernel "$release"
	cp "kernel/boot/vmlinuz-$release" "$out/vmlinuz"

	local file
	for file in $(module_files vivid virtio_net) "$work/kernel/lib/modules/$release"/modules.{order,builtin*}; do
		install -D -m 644 "$file" "root/lib/modules/${file#*/lib/modules/}"
	done
	depmod -b root "$release"

	local -i order=10
	for file in $(module_files virtio_mmio virtio_blk crc32c_generic ext4); do
		cp "$file" "initrd/modules/$((order++))-${file##*/}"
	done
	dpkg-deb -x busybox-static_*.deb busybox
	find busybox -type f -path '*bin/busybox' -exec cp {} initrd/ \;
	install "$guest/init" initrd/
	(cd initrd && find . | cpio -o -H newc --quiet) >"$out/initrd.cpio"
}

echo "Building the board's image in $out"
download
unpack_system
configure_system
install_kernel
mke2fs -q -t ext4 -E lazy_itable_init=0 -d root disk.img 2G >/dev/null
mv disk.img "$out/"
