#!/bin/sh
# Usage: checksums.sh FOLDER GATEHOUSE COMMENT
# Makes one list of checksums for what several machines built. With DIST_MINISIGN_KEY it signs
# the list, and has the program GATEHOUSE verify each file by DIST_MINISIGN_PUBLIC_KEY.
set -eu
folder=$1 gatehouse=$2 comment=$3

rm -f "$folder"/SHA256SUMS*
sums=$(cd "$folder" && LC_ALL=C sha256sum -- *)
if [ -z "${DIST_MINISIGN_KEY:-}" ]; then
	if [ -n "${DIST_MINISIGN_PUBLIC_KEY:-}" ]; then
		echo "There is a public key, but no private one to sign with. Set both, or neither." >&2
		exit 1
	fi
	printf '%s\n' "$sums" >"$folder/SHA256SUMS-unsigned"
	echo "There is no key, so this release is unsigned."
	exit
fi

: "${DIST_MINISIGN_PUBLIC_KEY:?set it to the public key that your team has}"
printf '%s\n' "$sums" >"$folder/SHA256SUMS"
printf '%s\n' "${DIST_MINISIGN_PASSWORD:-}" | minisign -S -s "$DIST_MINISIGN_KEY" -t "$comment file:SHA256SUMS" -m "$folder/SHA256SUMS"
for file in "$folder"/*; do
	case ${file##*/} in
	SHA256SUMS*) ;;
	*) "$gatehouse" verify "$file" --key "$DIST_MINISIGN_PUBLIC_KEY" --sums "$folder/SHA256SUMS" ;;
	esac
done
