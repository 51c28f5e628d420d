package chrome

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// disabledFeatures are parts of Chrome that call home, act without a page's
// request being seen, or keep a document alive after it has been left.
var disabledFeatures = []string{
	"AutofillServerCommunication", "BackForwardCache", "DialMediaRouteProvider", "GlobalMediaControls", "HttpsUpgrades",
	"HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "OptimizationHints", "PaintHolding", "Prerender2", "Translate",
}

func flags(program, dir string) []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe", profileFlag(dir), "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-client-side-phishing-detection", "--disable-domain-reliability", "--disable-field-trial-config",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--password-store=basic", "--use-mock-keychain", "--deny-permission-prompts", "--mute-audio", "--disable-gpu",
		"--disable-features=" + strings.Join(disabledFeatures, ","),
	}
	// Chrome refuses to run as root with its sandbox on. Nobody else goes without it.
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return append(flags, systemFlags()...)
}

const preferences = `{
  "net": {"network_prediction_options": 2},
  "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
  "credentials_enable_service": false,
  "profile": {"password_manager_enabled": false, "password_manager_leak_detection": false},
  "autofill": {"profile_enabled": false, "credit_card_enabled": false},
  "safebrowsing": {"enabled": false},
  "search": {"suggest_enabled": false},
  "alternate_error_pages": {"enabled": false},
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
	switch {
	case runtime.GOOS == "windows":
		return append(inherit("PATH", "SYSTEMROOT", "SYSTEMDRIVE", "PROGRAMDATA", "USERPROFILE", "LOCALAPPDATA"), "TEMP="+dir, "TMP="+dir)
	case snapName(program) != "":
		// A snap is started through the session's bus, and is given a home and a /tmp of its own.
		return append(inherit("PATH", "HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"), "TMPDIR=.")
	}
	// Chrome makes a socket under TMPDIR, and stops if that path is over about 100
	// bytes. It runs in dir, so a dot names dir however deep that lies.
	return append(inherit("PATH", "TZ"), "HOME="+dir, "TMPDIR=.", "DBUS_SESSION_BUS_ADDRESS=disabled:")
}

func inherit(names ...string) (env []string) {
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
