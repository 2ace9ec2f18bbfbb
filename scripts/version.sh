#!/usr/bin/env bash
# Prints this checkout's version, in a form that dpkg sorts by age:
# 1.2.0 at the tag v1.2.0, and 1.2.0+5.gabc1234 five commits later.
set -euo pipefail

if ! commit=$(git rev-parse --short=7 HEAD 2>/dev/null); then
	echo 0.0.0
	exit
fi

tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null) || tag=
declare -i distance
distance=$(git rev-list --count "${tag:+$tag..}HEAD")
version=${tag:-v0.0.0}
version=${version//-/\~} # 1.2.0~rc1 sorts before 1.2.0

((distance == 0)) || version+=+$distance.g$commit
git diff --quiet HEAD || version+=+dirty
echo "${version#v}"
