#!/bin/sh
# Usage: need.sh GROUP...
# Makes sure that the programs and libraries of each group are there. On Debian and
# Ubuntu it installs what is missing, saying so first; elsewhere it names them and fails.
set -eu

packages=
names=

has() { command -v "$1" >/dev/null 2>&1; }
debian() { has apt-get && has dpkg-query; }
missing() { names="$names $1" packages="$packages $2"; }

# program NAME DEBIAN_PACKAGE
program() { has "$1" || missing "$1" "$2"; }

# library PKG_CONFIG_NAME DEBIAN_PACKAGE
library() { pkg-config --exists "$1" 2>/dev/null || missing "lib$1(headers)" "$2"; }

# package DEBIAN_PACKAGE, for what only the package manager can tell.
package() {
	debian || return 0
	dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' || missing "$1" "$1"
}

check() {
	case $1-$(uname -s) in
	go-*)
		has go && return
		echo "Go is missing. Install it from https://go.dev/dl/ and run this again." >&2
		exit 1
		;;
	tray-Linux)
		program gcc gcc
		program pkg-config pkg-config
		library gl libgl1-mesa-dev
		for lib in x11 xcursor xrandr xinerama xi xxf86vm; do library $lib lib$lib-dev; done
		package libc6-dev
		package libgl1-mesa-dri
		;;
	tray-*) has cc || program gcc gcc ;;
	clang-*) # it only saves time, so it is not asked of one who cannot install it
		if debian && { [ "$(id -u)" = 0 ] || has sudo; }; then program clang clang; fi
		;;
	desktop-Linux)
		program Xvfb xvfb
		program xdotool xdotool
		program vim.tiny vim-tiny
		program openbox openbox
		program wmctrl wmctrl
		program xwininfo x11-utils
		program desktop-file-validate desktop-file-utils
		program gio libglib2.0-bin
		program dbus-daemon dbus
		;;
	panel-Linux) program xfce4-panel xfce4-panel ;;
	reading-Linux)
		program tesseract tesseract-ocr
		package fonts-dejavu-core
		;;
	packages-Linux) # to test the .deb and the .rpm
		for name in lintian rpm gpg zsh fish; do program $name $name; done
		program gpg-agent gpg-agent
		program ar binutils
		;;
	packages-*) ;;
	keys-*) # to make throwaway keys, and check what they signed
		program minisign minisign
		program gpg gpg
		program gpg-agent gpg-agent
		program openssl openssl
		;;
	pictures-*) program pngquant pngquant ;;
	shellcheck-*) program shellcheck shellcheck ;;
	minisign-*) program minisign minisign ;;
	keychain-Linux)
		program dbus-run-session dbus
		program gdbus libglib2.0-bin
		program gnome-keyring-daemon gnome-keyring
		;;
	desktop-* | panel-* | reading-* | keychain-*) ;; # those tests run on Linux alone
	browser-Linux)
		program ps procps
		for browser in google-chrome-stable google-chrome chromium microsoft-edge-stable microsoft-edge /snap/bin/chromium; do
			has $browser && return
		done
		# Ubuntu has Chromium only as a snap, which its package chromium-browser installs.
		if grep -qs '^ID=ubuntu' /etc/os-release; then
			program chromium-browser chromium-browser
		elif ! has chromium-browser; then
			missing chromium "chromium chromium-sandbox fonts-liberation"
		fi
		;;
	browser-*) ;; # it is not in PATH there, and Gatehouse itself says how to get one
	postgres-Linux) ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || program initdb postgresql ;;
	postgres-*) program initdb postgresql ;;
	mingw-*) program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64 ;;
	msi-*)
		program wixl wixl
		program msibuild msitools
		;;
	authenticode-*) program osslsigncode osslsigncode ;;
	wine-*)
		program wine "wine wine64"
		program openssl openssl
		;;
	node-*)
		program node nodejs
		program npm npm
		;;
	compiler-*) # for the native Node module that the benchmark compares with
		program c++ g++
		program python3 python3
		;;
	*)
		echo "need.sh: there is no group named $1" >&2
		exit 2
		;;
	esac
}

for group; do check "$group"; done
[ -n "$packages" ] || exit 0
# shellcheck disable=SC2086 # a list of words
packages=$(printf '%s\n' $packages | sort -u | tr '\n' ' ')

if ! debian; then
	echo "Install these with your system's package manager, then run this again:$names" >&2
	echo "On Debian they are the packages: $packages" >&2
	exit 1
fi

sudo=
if [ "$(id -u)" != 0 ]; then
	if ! has sudo; then
		echo "Some packages are missing. As root, run: apt-get install $packages" >&2
		exit 1
	fi
	sudo=sudo
fi

echo "Installing what is missing, with ${sudo:+sudo }apt-get: $packages"
# One unreachable source fails the update, though the others may have all that is needed.
$sudo apt-get update -qq || echo "apt-get update failed; trying with the package lists as they are." >&2
# shellcheck disable=SC2086 # a list of words
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 $packages
