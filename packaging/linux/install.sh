#!/bin/sh
# Installs Gatehouse for one user, or removes it. See usage below.
set -eu
umask 022
unset CDPATH # with it, cd prints, and may go to another folder

usage() {
	cat <<'END'
Usage: install.sh [--from FOLDER]   install the bin and share beside this script, or in FOLDER
       install.sh --uninstall       remove what was installed, and leave your data

PREFIX says where, and is ~/.local unless set. DESTDIR is put before it, for packagers.
END
}

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit "${2:-1}"
}

say() { printf '%s\n' "$@"; }

# Not share/gatehouse: under ~/.local, that is the person's data.
own=lib/gatehouse
entry=share/applications/app.gatehouse.Gatehouse.desktop
here=$(cd -- "$(dirname -- "$0")" && pwd)

find_prefix() {
	prefix=${PREFIX:-}
	# The installed copy of this script knows where it is, whatever PREFIX the shell has for other ends.
	if [ -z "${DESTDIR:-}" ] && [ -f "$here/installed" ]; then prefix=${here%/"$own"}; fi
	prefix=${prefix:-${HOME:?set HOME or PREFIX}/.local}
	case $prefix in
	/*) ;;
	\~ | \~/*) prefix=$HOME${prefix#?} ;; # some shells leave it in `make install PREFIX=~/apps`
	*) prefix=$PWD/$prefix ;;
	esac
	while [ "$prefix" != "${prefix%/}" ]; do prefix=${prefix%/}; done
	root=${DESTDIR:-}$prefix
	# A line for each file that was installed, and for each folder that was made, which ends in /.
	record=$root/$own/installed
}

make_folder() {
	[ -d "$root/$1" ] && return
	case $1 in */*) make_folder "${1%/*}" ;; esac
	mkdir "$root/$1"
	say "$1/" >>"$work/folders"
}

# prepare FILE copies it to beside its place.
prepare() {
	make_folder "${1%/*}"
	case $1 in
	"$own/install.sh") cat "$0" ;;
	"$entry") PROGRAM=$prefix/bin/gatehouse-tray awk '/^Exec=/ { $0 = "Exec=\"" ENVIRON["PROGRAM"] "\"" } 1' "$from/$1" ;;
	*) cat "$from/$1" ;;
	esac >"$root/$1.new$$"
	case $1 in bin/* | *.sh) chmod 755 "$root/$1.new$$" ;; esac
}

clean_up() {
	while IFS= read -r file; do rm -f "$root/$file.new$$"; done <"$work/files"
	remove <"$work/folders" # they are empty only after a failure
	rm -rf "$work"
}

# remove takes the lines of a record. A folder that holds anything else stays.
remove() {
	LC_ALL=C sort -r | while IFS= read -r file; do
		case /$file in
		/ | //* | */../*) ;;
		*/) rmdir "$root/$file" 2>/dev/null || true ;;
		*) rm -f "$root/$file" ;;
		esac
	done
}

check_install() {
	[ "$(uname -s)" = Linux ] || fail "this installs on Linux only. See docs/installing.md for other systems."
	case $prefix in
	*[\"\`\$\\%=[:cntrl:]]*) fail "a desktop's menu cannot start a program from a folder with \", \`, \$, \\, %, = or a line break in its path. Set PREFIX to another." 2 ;;
	esac
	for file in bin/gatehouse bin/gatehouse-tray "$entry"; do
		[ -f "$from/$file" ] || fail "$from/$file is missing. Run the install.sh of an unpacked release, or \`make install\` in the source." 2
	done
	if ! mkdir -p "$root/" 2>/dev/null || [ ! -w "$root/" ]; then
		fail "you cannot write to $root. Set PREFIX to a folder of your own."
	fi
}

# What it replaced, it would later remove.
check_nothing_is_in_the_way() {
	while IFS= read -r file; do
		if [ -e "$root/$file" ] || [ -L "$root/$file" ]; then
			grep -qxF -e "$file" "$work/before" || fail "$root/$file is there already, and was not put there by this script. Move it away, or set PREFIX to another folder."
		fi
	done <"$work/files"
}

install_all() {
	check_install
	work=$(mktemp -d)
	touch "$work/files" "$work/folders" "$work/before"
	trap clean_up EXIT
	trap 'exit 1' HUP INT TERM
	[ ! -f "$record" ] || cat "$record" >"$work/before"
	(cd "$from" && find bin share -type f && say "$own/install.sh") >"$work/files"
	check_nothing_is_in_the_way

	# All is copied before anything is replaced, so that a full disk leaves the old version whole.
	while IFS= read -r file; do prepare "$file"; done <"$work/files"
	{ cat "$work/files" "$work/folders" && sed -n '\,/$,p' "$work/before"; } | LC_ALL=C sort -u >"$work/after"
	cat "$work/before" "$work/after" >"$record"
	# A rename leaves a running program the file that it started from.
	while IFS= read -r file; do mv -fT "$root/$file.new$$" "$root/$file"; done <"$work/files"
	grep -vxFf "$work/after" "$work/before" | remove
	cat "$work/after" >"$record"

	say "Installed Gatehouse in $root."
	[ -n "${DESTDIR:-}" ] || advise
}

advise() {
	[ ! -s "$work/before" ] || say "If Gatehouse is running, quit it and start it again to use this version."
	case :${XDG_DATA_HOME:-${HOME:-}/.local/share}:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}: in
	*:"$prefix/share":* | *:"$prefix/share/":*) say "Start it from your desktop's menu." ;;
	*) say "Start it with \"$prefix/bin/gatehouse-tray\". For your desktop's menu to show it, add $prefix/share to XDG_DATA_DIRS." ;;
	esac
	case :$PATH: in
	*:"$prefix/bin":* | *:"$prefix/bin/":*) ;;
	*) say "$prefix/bin is not on your PATH. Add this line to your shell's profile:" "  export PATH=\"$prefix/bin:\$PATH\"" ;;
	esac
	# No package manager has seen to the libraries.
	lacking=$(ldd "$root/bin/gatehouse-tray" 2>&1 | grep 'not found' || true)
	[ -z "$lacking" ] || say "The desktop app cannot start until this system has these libraries:" "$lacking"
	say "To remove it: \"$prefix/$own/install.sh\" --uninstall"
}

# Each home has an entry of its own. One that starts another copy of Gatehouse stays.
remove_login_entries() {
	program=$prefix/bin/gatehouse-tray
	real=$(readlink -f "$program" || say "$program")
	for login in "${XDG_CONFIG_HOME:-$HOME/.config}"/autostart/gatehouse*.desktop; do
		for path in "$program" "$real"; do
			if grep -qsF -e "Exec=$path --login" -e " $path --login" -e "\"$path\" --login" "$login"; then
				rm -f "$login"
				say "Gatehouse no longer starts at login."
			fi
		done
	done
}

uninstall_all() {
	[ -f "$record" ] || fail "Gatehouse is not installed in $root. If it is elsewhere, set PREFIX as when you installed it."
	[ -n "${DESTDIR:-}" ] || remove_login_entries
	# The record outlives the files, so that a removal that fails can be tried again.
	folders=$(sed -n '\,/$,p' "$record")
	sed '\,/$,d' "$record" | remove
	rm -f "$record"
	say "$folders" | remove
	say "Removed Gatehouse from $root."
	[ -n "${DESTDIR:-}" ] || say "If it is still running, quit it from its icon." "Your data stays:" \
		"  ${XDG_CONFIG_HOME:-$HOME/.config}/gatehouse (settings, policies and skills)" \
		"  ${XDG_DATA_HOME:-$HOME/.local/share}/gatehouse (the journal, files and saved logins)" \
		"  your keychain (accounts' keys)"
}

from=$here
case $#:${1:-} in
0:) action=install_all ;;
2:--from) action=install_all from=$2 ;;
1:--uninstall) action=uninstall_all ;;
1:--help | 1:-h) usage && exit ;;
*) usage >&2 && exit 2 ;;
esac
find_prefix
$action
