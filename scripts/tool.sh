#!/bin/sh
# Usage: tool.sh PACKAGE VERSION
# Prints the path of a Go program at that version, building it into .tools/ if there is none:
#   tool.sh github.com/rhysd/actionlint/cmd/actionlint 1.7.12
set -eu
package=$1
version=${2#v}
name=${package##*/}$(GOOS='' go env GOEXE)
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

# Go records a module's version in what it builds. A maker's own build may only say it when asked.
has_version() {
	go version -m "$1" 2>/dev/null | awk -v want="v$version" '$1 == "mod" && $3 == want { found = 1 } END { exit !found }' ||
		"$1" --version 2>/dev/null | grep -qwF -e "$version" -e "v$version"
}

for tool in "$tools/$name" "$name" "$(go env GOPATH)/bin/$name"; do
	if path=$(command -v "$tool") && has_version "$path"; then
		echo "$path"
		exit
	fi
done

echo "Installing $name $version into .tools/. This may take a few minutes, once." >&2
CGO_ENABLED=0 GOOS='' GOARCH='' GOBIN=$tools go install "$package@v$version" >&2
echo "$tools/$name"
