package chrome

import (
	"os"
	"path/filepath"
	"runtime"
)

// preferences hold a list of schemes because Chrome hands a mailto: link to the
// person's mail program unasked, and for any other scheme opens a prompt that
// takes all of the tab's input.
const preferences = `{
  "policy": {"url_blocklist": ["*"], "url_allowlist": ["http://*", "https://*", "ws://*", "wss://*", "about:*", "blob:*", "data:*"]},
  "net": {"network_prediction_options": 2},
  "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
  "credentials_enable_service": false,
  "profile": {"password_manager_enabled": false, "password_manager_leak_detection": false},
  "autofill": {"profile_enabled": false, "credit_card_enabled": false},
  "safebrowsing": {"enabled": false},
  "search": {"suggest_enabled": false},
  "alternate_error_pages": {"enabled": false},
  "printing": {"enabled": false},
  "plugins": {"always_open_pdf_externally": true}
}`

func profileIn(dir string) string { return filepath.Join(dir, "profile") }

func profileFlag(dir string) string { return "--user-data-dir=" + profileIn(dir) }

func writeProfile(dir string) error {
	dir = filepath.Join(profileIn(dir), "Default")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "Preferences"), []byte(preferences), 0o600)
}

// environment gives Chrome none of the person's variables, and so no display,
// bus or clipboard. It writes outside its profile too, so its home is dir.
func environment(program, dir string) []string {
	dumps := "BREAKPAD_DUMP_LOCATION=" + filepath.Join(dir, "crashes") // which hold what a crashed page held
	const locale = "LC_CTYPE=C.UTF-8"                                  // without it, Chrome drops a download's name that is not ASCII
	switch {
	case runtime.GOOS == "windows":
		return append(inherit("PATH", "SYSTEMROOT", "SYSTEMDRIVE", "PROGRAMDATA", "USERPROFILE", "LOCALAPPDATA"), "TEMP="+dir, "TMP="+dir, dumps)
	case snapName(program) != "":
		// A snap is started through the session's bus, and is given a home and a /tmp of its own.
		return append(inherit("PATH", "HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"), "TMPDIR=.", dumps, locale)
	}
	// Chrome makes a socket under TMPDIR, and stops if that path is over about 100
	// bytes. It runs in dir, so a dot names dir however deep that lies.
	return append(inherit("PATH", "TZ"), "HOME="+dir, "TMPDIR=.", dumps, locale, "DBUS_SESSION_BUS_ADDRESS=disabled:")
}

func inherit(names ...string) (env []string) {
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
