#!/bin/sh
# Usage: packages.sh pure|cgo|headless|light|heavy
# Lists our packages by what they and their tests are built from:
#   cgo    those that need OpenGL; pure, the rest
#   headless  those without Fyne, all of which needs cgo on macOS
#   heavy  those that need Chrome, or a large library such as Fyne, SQLite or goja that takes minutes to
#          compile again for the race detector, or that only run built programs; light, the rest
set -eu

case ${1-} in
cgo) want=1 pattern='go-gl/' ;;
pure) want=0 pattern='go-gl/' ;;
headless) want=0 pattern='fyne[.]io/' ;;
heavy | light)
	[ "$1" = heavy ] && want=1 || want=0
	pattern='fyne[.]io/|modernc[.]org/sqlite|dop251/goja|evanw/esbuild|openai-go|chromedp|wazero|excelize|^gatehouse/e2e'
	;;
*)
	echo "usage: packages.sh pure|cgo|headless|light|heavy" >&2
	exit 2
	;;
esac

# A package's line is joined by that of its test program, NAME.test.
list=$(CGO_ENABLED=1 go list -test -f '{{if not .ForTest}}{{.ImportPath}} {{.Deps}}{{end}}' ./...)
echo "$list" | awk -v want="$want" -v pattern="$pattern" '
	NF { name = $1; sub(/[.]test$/, "", name); found[name] += ($0 ~ pattern) }
	END { for (name in found) if ((found[name] > 0) == want) print name }' | sort
