package chrome

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

// imagine is a machine that has those programs. Its PATH is /usr/bin.
func imagine(system string, programs ...string) machine {
	env := map[string]string{"HOME": "/home/me", "ProgramFiles": `C:\PF`, "ProgramFiles(x86)": `C:\PF86`, "LOCALAPPDATA": `C:\Local`}
	links := map[string]string{"/usr/bin/google-chrome": "/opt/google/chrome/google-chrome"}
	scripts := map[string]string{"/usr/bin/chromium-browser": "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n"}
	return machine{
		system: system,
		getenv: func(name string) string { return env[name] },
		script: func(path string) string { return scripts[path] },
		resolve: func(path string) string {
			if to, linked := links[path]; linked {
				return to
			}
			return path
		},
		program: func(name string) (string, error) {
			for _, path := range []string{name, "/usr/bin/" + name} {
				if slices.Contains(programs, path) {
					return path, nil
				}
			}
			return "", fs.ErrNotExist
		},
	}
}

func TestFind(t *testing.T) {
	const (
		flatpak = "/var/lib/flatpak/exports/bin/org.chromium.Chromium"
		macEdge = "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"
		macOwn  = "/home/me/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
		winEdge = `C:\PF86\Microsoft\Edge\Application\msedge.exe`
		winOwn  = `C:\Local\Google\Chrome\Application\chrome.exe`
	)
	for name, c := range map[string]struct {
		machine          machine
		configured, want string
		says             string
	}{
		"behind Debian's launcher": {machine: imagine("linux", "/usr/bin/chromium", "/usr/lib/chromium/chromium"), want: "/usr/lib/chromium/chromium"},
		"behind Google's link":     {machine: imagine("linux", "/usr/bin/google-chrome", "/opt/google/chrome/chrome"), want: "/opt/google/chrome/chrome"},
		"an unknown launcher":      {machine: imagine("linux", "/usr/bin/chromium"), want: "/usr/bin/chromium"},
		"Ubuntu's snap":            {machine: imagine("linux", "/usr/bin/chromium-browser", "/snap/bin/chromium", flatpak), want: "/snap/bin/chromium"},
		"anything before a snap":   {machine: imagine("linux", "/usr/bin/chromium-browser", "/snap/bin/chromium", "/usr/bin/microsoft-edge"), want: "/usr/bin/microsoft-edge"},
		"a launcher with no snap":  {machine: imagine("linux", "/usr/bin/chromium-browser"), says: "apt install chromium"},
		"only a Flatpak":           {machine: imagine("linux", flatpak), says: "org.chromium.Chromium is a Flatpak"},
		"a configured Flatpak":     {machine: imagine("linux", flatpak), configured: flatpak, says: "is a Flatpak"},
		"a configured browser":     {machine: imagine("linux", "/usr/bin/chromium", "/opt/mine"), configured: "/opt/mine", want: "/opt/mine"},
		"a wrong setting":          {machine: imagine("linux", "/usr/bin/chromium"), configured: "/opt/mine", says: `"/opt/mine" that gatehouse.toml names cannot be run`},
		"Edge on macOS":            {machine: imagine("darwin", macEdge), want: macEdge},
		"one's own on macOS":       {machine: imagine("darwin", macEdge, macOwn), want: macOwn},
		"none on macOS":            {machine: imagine("darwin"), says: "Install Chrome from https://www.google.com/chrome/"},
		"Edge on Windows":          {machine: imagine("windows", winEdge), want: winEdge},
		"one's own on Windows":     {machine: imagine("windows", winEdge, winOwn), want: winOwn},
		"none on Windows":          {machine: imagine("windows"), says: "set path under [browser] in gatehouse.toml"},
	} {
		got, err := c.machine.find(c.configured)
		if got != c.want || (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
