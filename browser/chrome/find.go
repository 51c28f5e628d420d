package chrome

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A machine is what Find looks at.
type machine struct {
	system  string // as runtime.GOOS
	getenv  func(name string) string
	program func(nameOrPath string) (string, error) // as exec.LookPath
	resolve func(path string) string                // follows links
	script  func(path string) string                // the start of a script; empty for any other file
}

func thisMachine() machine {
	return machine{runtime.GOOS, os.Getenv, lookPath, resolve, readScript}
}

// MissingError is the error of Find.
type MissingError struct {
	// Err says why there is no browser and how to install one, with no word of the settings' way out.
	Err error
}

func (e *MissingError) Error() string {
	return e.Err.Error() + ", or set path under [browser] in gatehouse.toml"
}
func (e *MissingError) Unwrap() error { return e.Err }

// Find returns the browser to run: the configured one, or else Chrome, Chromium
// or Edge where they are usually installed. Its error says how to get one.
func Find(configured string) (string, error) { return thisMachine().find(configured) }

func (m machine) find(configured string) (string, error) {
	if configured != "" {
		found, err := m.program(configured)
		if err != nil {
			return "", &MissingError{fmt.Errorf("the browser %q that gatehouse.toml names cannot be run (%w). Remove that line to use one that is installed. If none is: %s",
				configured, err, m.howToGet())}
		}
		if found = m.behind(found); isFlatpak(found) {
			return "", m.noFlatpak(found)
		}
		return found, nil
	}
	var snap, flatpak string
	for _, candidate := range m.candidates() {
		found, err := m.program(candidate)
		if err != nil {
			continue
		}
		switch found = m.behind(found); {
		case isFlatpak(found):
			flatpak = found
		case snapName(found) == "":
			return found, nil
		default:
			// Ubuntu's launcher is there even when its snap is not.
			if _, err := m.program(found); err == nil {
				snap = found
			}
		}
	}
	switch {
	case snap != "": // last, as it is slow to start
		return snap, nil
	case flatpak != "":
		return "", m.noFlatpak(flatpak)
	}
	return "", &MissingError{fmt.Errorf("no Chrome, Chromium or Edge was found. %s", m.howToGet())}
}

func (m machine) candidates() (all []string) {
	switch m.system {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			for _, root := range []string{"", m.getenv("HOME")} {
				all = append(all, root+"/Applications/"+app+".app/Contents/MacOS/"+app)
			}
		}
	case "windows":
		for _, exe := range []string{`\Google\Chrome\Application\chrome.exe`, `\Chromium\Application\chrome.exe`, `\Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"} {
				if root := m.getenv(variable); root != "" {
					all = append(all, root+exe)
				}
			}
		}
	default:
		for _, name := range []string{"google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "microsoft-edge-stable", "microsoft-edge"} {
			// An MCP client may start its servers with next to nothing in PATH.
			all = append(all, name, "/usr/bin/"+name)
		}
		all = append(all, "/snap/bin/chromium", "/var/lib/snapd/snap/bin/chromium")
		for _, app := range []string{"com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge"} {
			all = append(all, "/var/lib/flatpak/exports/bin/"+app, m.getenv("HOME")+"/.local/share/flatpak/exports/bin/"+app)
		}
	}
	return all
}

// launched gives, for each packager's launcher, the program that it starts.
var launched = map[string]string{
	"/opt/google/chrome/google-chrome":                "/opt/google/chrome/chrome",
	"/opt/microsoft/msedge/microsoft-edge":            "/opt/microsoft/msedge/msedge",
	"/usr/bin/chromium":                               "/usr/lib/chromium/chromium",
	"/usr/lib64/chromium-browser/chromium-browser.sh": "/usr/lib64/chromium-browser/chromium-browser",
}

// behind returns the program behind a packager's launcher, which is slow, and
// adds flags and extensions that were meant for the person's own browsing.
func (m machine) behind(found string) string {
	if m.system != "linux" {
		return found
	}
	if strings.Contains(m.script(found), "exec /snap/bin/chromium") {
		return "/snap/bin/chromium"
	}
	if program, known := launched[m.resolve(found)]; known {
		if _, err := m.program(program); err == nil {
			return program
		}
	}
	return found
}

// snapName returns the snap that a program belongs to, if it does to one.
func snapName(program string) string {
	if dir, name := path.Split(program); slices.Contains([]string{"/snap/bin/", "/var/lib/snapd/snap/bin/"}, dir) {
		name, _, _ = strings.Cut(name, ".")
		return name
	}
	return ""
}

func isFlatpak(program string) bool { return strings.Contains(program, "/flatpak/exports/bin/") }

func (m machine) noFlatpak(program string) error {
	return &MissingError{fmt.Errorf("%s is a Flatpak, whose processes are started by Flatpak's own service, where Gatehouse can neither watch nor end them. %s",
		path.Base(program), m.howToGet())}
}

func (m machine) howToGet() string {
	how := "Install Chromium with your package manager (on Debian: sudo apt install chromium), or Chrome from"
	if m.system != "linux" {
		how = "Install Chrome from"
	}
	return how + " https://www.google.com/chrome/"
}

// lookPath gives an absolute path, since Chrome is started in another folder.
func lookPath(name string) (string, error) {
	found, err := exec.LookPath(name)
	if failure, ok := errors.AsType[*exec.Error](err); ok {
		return "", failure.Err
	}
	return filepath.Abs(found)
}

func resolve(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}

func readScript(file string) string {
	opened, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	if start, _ := io.ReadAll(io.LimitReader(opened, 16<<10)); strings.HasPrefix(string(start), "#!") {
		return string(start)
	}
	return ""
}
