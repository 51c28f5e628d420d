#!/bin/sh
set -e

# dpkg says "remove", and rpm that 0 versions remain. Anything else is an upgrade or a purge.
case "$1" in
remove | 0)
	echo "Gatehouse leaves each person's data in their keychain, and in .config/gatehouse"
	echo "and .local/share/gatehouse under their home folder."
	;;
esac
