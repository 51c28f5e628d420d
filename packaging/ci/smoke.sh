#!/bin/sh
# Usage: smoke.sh FOLDER
# Starts both programs in FOLDER, and has the command line run a script in its worker.
set -eu
folder=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch"

"$folder/gatehouse" version
"$folder/gatehouse-tray" --version
echo 'return 6 * 7' >answer.js
answer=$(GATEHOUSE_KEY_FILE=key.txt "$folder/gatehouse" --home home run answer.js)
if [ "$answer" != 42 ]; then
	echo "The script gave $answer, not 42." >&2
	exit 1
fi
