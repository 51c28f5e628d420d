#!/bin/sh
# For the release workflow's Mac: puts the identity in DIST_MACOS_CERTIFICATE, a .p12 file,
# into a keychain of the job's own. It has not been run on a Mac.
set -eu
[ -n "${DIST_MACOS_CERTIFICATE:-}" ] || exit 0
keychain=$RUNNER_TEMP/keys/release.keychain-db
password=$(openssl rand -hex 24)

security create-keychain -p "$password" "$keychain"
security set-keychain-settings -lut 7200 "$keychain"
security unlock-keychain -p "$password" "$keychain"
security import "$DIST_MACOS_CERTIFICATE" -f pkcs12 -k "$keychain" -P "${DIST_MACOS_CERTIFICATE_PASSWORD:-}" -T /usr/bin/codesign
# Or codesign would ask in a dialog that nobody sees.
security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null
security list-keychains -d user -s "$keychain" login.keychain-db

identity=$(security find-identity -v -p codesigning "$keychain" | awk '/Developer ID Application/ { print $2; exit }')
if [ -z "$identity" ]; then
	echo "The certificate is no valid Developer ID Application identity. Export that one, with its key." >&2
	exit 1
fi
echo "DIST_MACOS_IDENTITY=$identity" >>"$GITHUB_ENV"
