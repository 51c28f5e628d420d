#!/bin/sh
# Usage: tool.sh PACKAGE VERSION [prebuilt]
# Prints the path of a Go program at that version, putting it into .tools/ if there is none:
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

# Where micromamba is at hand, conda-forge's build takes seconds in place of minutes. It is not for
# a program whose output goes into a release, since another compiler's build may write other bytes.
prefix=$tools/$name-$version
if [ "${3-}" = prebuilt ] && [ ! -x "$prefix/bin/$name" ] && command -v micromamba >/dev/null; then
	echo "Installing $name $version from conda-forge into .tools/." >&2
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$name==$version" >&2 || rm -rf "$prefix"
fi
if [ -x "$prefix/bin/$name" ]; then
	echo "$prefix/bin/$name"
	exit
fi

echo "Building $name $version into .tools/. This may take a few minutes, once." >&2
CGO_ENABLED=0 GOOS='' GOARCH='' GOBIN=$tools go install "$package@v$version" >&2
echo "$tools/$name"
