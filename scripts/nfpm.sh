#!/bin/sh
# Prints the path of nfpm, building it into .tools/ if there is none at this version.
# Another version might pack the same files into other bytes.
set -eu
version=v2.48.0
module=github.com/goreleaser/nfpm/v2
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

for nfpm in "$tools/nfpm" nfpm "$(go env GOPATH)/bin/nfpm"; do
	nfpm=$(command -v "$nfpm") || continue
	if go version -m "$nfpm" 2>/dev/null | grep -q "mod.$module.${version}[[:space:]]"; then
		echo "$nfpm"
		exit
	fi
done

echo "Installing nfpm $version into .tools/. This takes a few minutes, once." >&2
CGO_ENABLED=0 GOBIN=$tools go install "$module/cmd/nfpm@$version" >&2
echo "$tools/nfpm"
