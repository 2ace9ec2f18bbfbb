#!/usr/bin/env bash
# Usage: lint.sh GOLANGCI_LINT [PACKAGE...]
# Lints the named packages, or else every module and every build variant.
set -euo pipefail

declare -a lint=("$1" run --config "$PWD/.golangci.yml" --allow-serial-runners)
shift
if (($#)); then
	exec "${lint[@]}" "$@"
fi

declare -i status=0
for module in $(git ls-files '*go.mod'); do
	echo "lint $module"
	(cd "$(dirname "$module")" && "${lint[@]}" ./...) || status=1
done

# The run above never saw files for other CPUs. Only the packages that have some are linted again.
source_files() {
	go list -f '{{.Dir}} {{.GoFiles}} {{.TestGoFiles}} {{.XTestGoFiles}}' ./... | sort
}
for arch in arm64 arm; do
	mapfile -t folders < <(comm -13 <(source_files) <(GOARCH=$arch GOARM=6 source_files) | cut -d' ' -f1)
	((${#folders[@]})) || continue
	echo "lint $arch"
	GOARCH=$arch GOARM=6 "${lint[@]}" "${folders[@]}" || status=1
done
exit $status
