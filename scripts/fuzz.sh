#!/bin/sh
# Usage: fuzz.sh TIME [PACKAGE...]
# Runs each Fuzz function of those packages, or of all, for TIME (30s, 5m). An input that
# fails is saved under the package's testdata/fuzz, where `go test` finds it from then on.
set -eu
cd "$(dirname "$0")/.."
time=$1
shift
cache=$PWD/.tools/fuzz
mkdir -p "$cache"

failed=
for dir in $(go list -f '{{.Dir}}' "${@:-./...}"); do
	names=$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$dir"/*.go)
	[ -n "$names" ] || continue
	package=${dir#"$PWD"/}
	# `go test -fuzz` would compile every library again to count its branches. Ours are the ones to cover.
	go test -c -vet=off -ldflags='-s -w' -gcflags='gatehouse/...=-d=libfuzzer' -o "$cache/program" "./$package"
	for name in $names; do
		if (cd "$dir" && "$cache/program" -test.run='^$' -test.fuzz="^$name\$" -test.fuzztime="$time" \
			-test.fuzzminimizetime=100x -test.fuzzcachedir="$cache/$package") >"$cache/log" 2>&1 ||
			grep -qx ' *context deadline exceeded' "$cache/log"; then # Go sometimes reports the end of TIME so
			echo "ok   $package $name $(sed -n 's/.*execs: \([0-9]*\).*/\1/p' "$cache/log" | tail -n 1) inputs"
		else
			echo "FAIL $package $name"
			tail -n 40 "$cache/log"
			failed="$failed $name"
		fi
	done
done
[ -z "$failed" ] || { echo "These failed:$failed" >&2 && exit 1; }
