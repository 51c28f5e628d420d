#!/bin/sh
# Usage: linter.sh VERSION
# Prints the path of golangci-lint at that version, building it into .tools/ if there is none.
set -eu
version=$1
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

for lint in "$tools/golangci-lint" golangci-lint "$(go env GOPATH)/bin/golangci-lint"; do
	if [ "$("$lint" version --short 2>/dev/null | sed 's/^v//')" = "$version" ]; then
		command -v "$lint"
		exit
	fi
done

echo "Installing golangci-lint $version into .tools/. This takes a few minutes, once." >&2
CGO_ENABLED=0 GOBIN=$tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version" >&2
echo "$tools/golangci-lint"
