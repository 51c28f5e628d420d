package launch

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/vault"
)

// Some MCP clients give a server little more than HOME and PATH. A core started
// from there would miss the person's folders, keychain, desktop and proxy. So
// those variables are noted whenever the person starts Gatehouse by hand.
var (
	placeVariables   = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", vault.KeyFileVariable}
	sessionVariables = []string{"XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"}
	proxyVariables   = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}
)

func notePath(h home.Home) string { return filepath.Join(h.Run(), "environment.json") }

func readNote(h home.Home) map[string]string {
	var noted map[string]string
	if data, err := os.ReadFile(notePath(h)); err != nil || json.Unmarshal(data, &noted) != nil {
		return nil
	}
	return noted
}

// NoteEnvironment records this process's variables for a later core that is
// started without them. It is a convenience, and so it cannot fail.
func NoteEnvironment(h home.Home) {
	noted, now := readNote(h), map[string]string{}
	// A terminal that lacks the key file's path does not make the secrets need it any less.
	if key := noted[vault.KeyFileVariable]; key != "" {
		now[vault.KeyFileVariable] = key
	}
	for _, name := range slices.Concat(placeVariables, sessionVariables, proxyVariables) {
		if value := ownValue(name); value != "" && !holdsPassword(name, value) {
			now[name] = value
		}
	}
	if maps.Equal(now, noted) || h.CreateRun() != nil {
		return
	}
	if data, err := json.MarshalIndent(now, "", "  "); err == nil {
		_ = atomicfile.Write(notePath(h), data)
	}
}

// ownValue returns a variable, in a form that means the same in another folder.
func ownValue(name string) string {
	value := os.Getenv(name)
	if name == vault.KeyFileVariable && value != "" {
		if absolute, err := filepath.Abs(value); err == nil {
			return absolute
		}
	}
	return value
}

// holdsPassword does not parse the URL, since a password with / or # in it would pass for a path.
func holdsPassword(name, value string) bool {
	return slices.Contains(proxyVariables, name) && strings.Contains(value, "@")
}

// environment is this process's, with each group of variables that was
// stripped from it put back.
func environment(h home.Home) []string {
	env, noted := os.Environ(), readNote(h)
	if h.ID != "" {
		env = append(env, home.Variable+"="+h.Data)
	}
	if key := ownValue(vault.KeyFileVariable); key != "" {
		env = append(env, vault.KeyFileVariable+"="+key)
	}
	groups := [][]string{sessionVariables, proxyVariables}
	for _, name := range placeVariables {
		groups = append(groups, []string{name})
	}
	for _, group := range groups {
		if slices.ContainsFunc(group, func(name string) bool { return os.Getenv(name) != "" }) {
			continue
		}
		for _, name := range group {
			if value := noted[name]; value != "" && !deadBus(value) {
				env = append(env, name+"="+value)
			}
		}
	}
	return env
}

// deadBus reports whether value is the address of a bus of a session that has ended.
func deadBus(value string) bool {
	path, isBus := strings.CutPrefix(value, "unix:path=")
	path, _, _ = strings.Cut(path, ",")
	_, err := os.Stat(path)
	return isBus && err != nil
}

// HasDesktop reports whether this process could open a window.
func HasDesktop() bool { return hasDesktop(os.Environ()) }

func hasDesktop(env []string) bool {
	set := func(name string) bool {
		return slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") && entry != name+"=" })
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return !set("SSH_CONNECTION")
	}
	return set("DISPLAY") || set("WAYLAND_DISPLAY")
}
