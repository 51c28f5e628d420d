#!/bin/sh
# Usage: packages.sh pure|cgo|headless
# Lists our packages by what they and their tests are built from:
#   cgo    those that need OpenGL; pure, the rest
#   headless  those without Fyne, all of which needs cgo on macOS
# e2e comes first: it takes longest, and the others can run while it waits for its programs.
set -eu

case ${1-} in
cgo) want=1 pattern='go-gl/' ;;
pure) want=0 pattern='go-gl/' ;;
headless) want=0 pattern='fyne[.]io/' ;;
*)
	echo "usage: packages.sh pure|cgo|headless" >&2
	exit 2
	;;
esac

# A package's line is joined by that of its test program, NAME.test.
list=$(CGO_ENABLED=1 go list -test -f '{{if not .ForTest}}{{.ImportPath}} {{.Deps}}{{end}}' ./...)
echo "$list" | awk -v want="$want" -v pattern="$pattern" '
	NF { name = $1; sub(/[.]test$/, "", name); found[name] += ($0 ~ pattern) }
	END { for (name in found) if ((found[name] > 0) == want) print (name !~ /\/e2e$/), name }' | sort | cut -d ' ' -f 2
