#!/bin/sh
# Builds a release with throwaway keys of each kind, and runs the tests tagged `dist` on it.
# `make dist-test` runs this, with DIST and TARGETS set. Arguments go to `go test`.
set -eu
cd "$(dirname "$0")/.."

keys=$(mktemp -d)
trap 'gpgconf --homedir "$keys" --kill all || true; rm -rf "$keys"' EXIT
trap 'exit 130' INT TERM

# No real key may sign a test, and no test may call a time-stamping or notarizing service.
for variable in $(env | sed -n 's/^\(DIST_[A-Z0-9_]*\)=.*/\1/p'); do unset "$variable"; done

quietly() { "$@" >"$keys/log" 2>&1 || { cat "$keys/log" >&2 && exit 1; }; }
openssl rand -hex 16 >"$keys/password"

quietly minisign -G -W -p "$keys/minisign.pub" -s "$keys/minisign.key"
export DIST_MINISIGN_KEY="$keys/minisign.key"

pgp() { quietly gpg --homedir "$keys" --batch --pinentry-mode loopback --passphrase-file "$keys/password" "$@"; }
pgp --quick-generate-key 'Throwaway test key <test@example.invalid>' rsa3072 sign never
pgp --armor --output "$keys/openpgp.asc" --export-secret-keys
DIST_OPENPGP_PASSWORD=$(cat "$keys/password")
export DIST_OPENPGP_KEY="$keys/openpgp.asc" DIST_OPENPGP_PASSWORD

quietly openssl req -x509 -newkey rsa:3072 -nodes -days 2 -subj '/CN=Throwaway test key' \
	-addext extendedKeyUsage=codeSigning -keyout "$keys/authenticode.key" -out "$keys/authenticode.crt"
quietly openssl pkcs12 -export -inkey "$keys/authenticode.key" -in "$keys/authenticode.crt" \
	-passout "file:$keys/password" -out "$keys/authenticode.p12"
export DIST_AUTHENTICODE_KEY="$keys/authenticode.p12" DIST_AUTHENTICODE_PASSWORD_FILE="$keys/password"

export CGO_ENABLED=0 GATEHOUSE_TEST_ALL=1 DIST_TEST_PUBLIC_KEY="$keys/minisign.pub"
# shellcheck disable=SC2086 # a list of words
go run ./packaging -out "$DIST" $TARGETS

# The tag is added to those in GOFLAGS, so that the build cache serves.
tags=$(go env GOFLAGS | sed -n 's/.*-tags=\([^ ]*\).*/\1/p')
status=0
go test -tags "dist${tags:+,$tags}" -count=1 -timeout 3h "$@" ./packaging/... || status=$?
echo "What is in $DIST was signed with throwaway keys. Run make dist before you hand anything out."
exit $status
