#!/usr/bin/env bash
# Builds snowface as it is shipped, for the target in the environment. Usage: build-release.sh OUTPUT
#
# Nearly all of the binary becomes resident, so it is kept small: no camera needs HTTP/2,
# and the large packages that no frame waits for are compiled without inlining.
set -euo pipefail

output=$(realpath -m "$1")
cd "$(dirname "$0")/.."
flags=()
for package in net/http crypto/tls crypto/x509 github.com/{alecthomas,goccy,eclipse,gorilla}/...; do
	flags+=("-gcflags=$package=-l")
done
CGO_ENABLED=0 go build -trimpath -buildvcs=false -tags nethttpomithttp2 "${flags[@]}" \
	-ldflags "-s -w -funcalign=16 -X main.version=${VERSION:-}" -o "$output" ./cmd/snowface
