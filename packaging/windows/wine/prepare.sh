#!/bin/sh
# Usage: WINEPREFIX=FOLDER prepare.sh
# Makes a scratch Wine prefix in which Gatehouse's Windows programs run. It downloads nothing.
set -eu

: "${WINEPREFIX:?must name a scratch folder}"
export WINEDLLOVERRIDES='mscoree=;mshtml=' DISPLAY=
wineboot --init
wine winecfg -v win10
x86_64-w64-mingw32-gcc -shared -Wl,--image-base=0x180000000,--disable-dynamicbase \
	-o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$(dirname "$0")/bcryptprimitives.c" -ladvapi32
