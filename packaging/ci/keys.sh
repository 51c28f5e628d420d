#!/bin/sh
# Usage: keys.sh NAME...
# For a job of the release workflow. Writes each secret NAME_BASE64 that is set to a file in
# $RUNNER_TEMP/keys, and sets NAME to that file's path for the job's later steps.
set -eu
umask 077
mkdir -p "$RUNNER_TEMP/keys"

for name; do
	secret=$(printenv "${name}_BASE64" | tr -d ' \r\n')
	[ -n "$secret" ] || continue
	if ! printf %s "$secret" | base64 --decode >"$RUNNER_TEMP/keys/$name"; then
		echo "The secret ${name}_BASE64 is not Base64. Set it to what this prints: base64 <FILE" >&2
		exit 1
	fi
	echo "$name=$RUNNER_TEMP/keys/$name" >>"$GITHUB_ENV"
done
