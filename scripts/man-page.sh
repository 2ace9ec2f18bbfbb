#!/usr/bin/env bash
# Usage: man-page.sh SNOWFACE
# Prints the man page, with each command's section taken from the program's own help.
set -euo pipefail
snowface=$1

commands() {
	local command
	for command in $("$snowface" --help | sed -nE '/^Commands:/,$ s/^  ([a-z-]+).*/\1/p'); do
		printf '.SS %s\n.nf\n' "$command"
		COLUMNS=72 "$snowface" "$command" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"
		echo .fi
	done
}

commands | sed -e "s/@VERSION@/$VERSION/" -e "s/@DATE@/$(date -u -d "@$SOURCE_DATE_EPOCH" +%F)/" \
	-e '/@COMMANDS@/ { r /dev/stdin' -e 'd }' packaging/snowface.1.in
