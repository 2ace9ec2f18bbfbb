#!/usr/bin/env bash
# Runs on the board as root, in a folder of its own beside new.deb. Installs that package and waits
# for the service to be healthy; failing that, puts back the version that was there.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf "$PWD"' EXIT
export LC_ALL=C
umask 022

# A lost connection must not stop the work half way, so nothing here depends on its output.
trap '' HUP INT PIPE
say() { echo "$*" || true; }

property() { systemctl show --value --property "$2" "$1"; }
installed_version() { dpkg-query -W -f '${db:Status-Status} ${Version}' snowface 2>/dev/null | sed -n 's/^installed //p' || true; }
watching() { [[ $(property "$1" StatusText) == Watching* ]]; }

install_package() {
	dpkg --force-confdef --force-confold --install "$1" >dpkg.log 2>&1 </dev/null || {
		say "$(<dpkg.log)"
		return 1
	}
}

# Packs the installed files up again, which works however they were installed. The configuration stays
# out: dpkg would take the user's edits for the shipped file, and overwrite them at the next upgrade.
save_installed() {
	mkdir -p old/DEBIAN
	dpkg-query --listfiles snowface | grep '^/usr' | cut -c2- |
		tar -c -C / --no-recursion --ignore-failed-read --warning=none -T - | tar -x -m -C old
	dpkg-query --status snowface | sed -e '/^Status:/d' -e '/^Conffiles:/d' -e '\|^ /etc/|d' >old/DEBIAN/control
	local script
	for script in postinst prerm postrm; do
		install "/var/lib/dpkg/info/snowface.$script" "old/DEBIAN/$script"
	done
	dpkg-deb -Znone --build old old.deb >/dev/null
	cp -a /etc/snowface config
}

# A unit is healthy when one process has run for 15 s and fed the watchdog since its start,
# and has frames from its camera if the version before it had.
wait_healthy() {
	local unit=$1 fault
	systemctl start "$unit" 2>/dev/null || {
		say "$unit did not start."
		return 1
	}
	local -i pid deadline=$((SECONDS + 60)) settled=$((SECONDS + 15))
	pid=$(property "$unit" MainPID)
	while sleep 1; do
		if ((pid == 0 || pid != $(property "$unit" MainPID))); then
			say "$unit started, and then stopped."
			return 1
		elif (($(property "$unit" WatchdogTimestampMonotonic) < $(property "$unit" ActiveEnterTimestampMonotonic) + 1000000)); then
			fault='does not feed its watchdog'
		elif [[ -n ${had_frames[$unit]:-} ]] && ! watching "$unit"; then
			fault="gets no frames from a camera that worked before: $(property "$unit" StatusText)"
		elif ((SECONDS >= settled)); then
			say "$unit: $(property "$unit" StatusText)"
			return 0
		fi
		if ((SECONDS > deadline)); then
			say "$unit $fault"
			return 1
		fi
	done
}

all_healthy() {
	local unit
	for unit in "${units[@]}"; do
		wait_healthy "$unit" || return 1
	done
}

declare -a units
declare -A had_frames
mapfile -t units < <(systemctl list-units --plain --no-legend --state=active,activating snowface.service 'snowface@*.service' | cut -d' ' -f1)
((${#units[@]})) || units=(snowface.service)
for unit in "${units[@]}"; do
	! watching "$unit" || had_frames[$unit]=yes
done

old=$(installed_version)
new=$(dpkg-deb --field new.deb Version)
[[ -z $old ]] || save_installed
journalctl --quiet --lines 1 --cursor-file cursor >/dev/null

say "Installing Snowface $new${old:+ over $old}"
if install_package new.deb && all_healthy; then
	say "Snowface $new is running."
	exit 0
fi

say "Snowface $new did not come up. Its journal:"
say "$(journalctl --no-pager --cursor-file cursor --unit snowface --unit 'snowface@*' | head -n 200)"
if [[ -z $old ]]; then
	say "There is no earlier version to put back. 'sudo snowface doctor' on the board may name the cause."
	exit 1
fi

# The saved state stays as it is: an older copy could undo a privacy switch pressed just now.
cp -aT config /etc/snowface
if install_package old.deb && all_healthy; then
	say "Rolled back: Snowface $old is running again."
else
	say "Rolled back to Snowface $old, which does not come up either. See 'journalctl -u snowface' on the board."
fi
exit 1
