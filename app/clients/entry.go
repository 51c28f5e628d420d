package clients

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/launch"
	"gatehouse/policies"
)

const (
	entryName = "gatehouse"
	// startTime covers the start of a core. callMargin is what a call may take beyond ask.pending_after.
	startTime  = 30 * time.Second
	callMargin = 75 * time.Second
)

// Setup is the Gatehouse that clients are to start.
type Setup struct {
	Home    home.Home
	Program string // the gatehouse program's full path
}

// For returns the Setup of a home and a program. It prefers the program's name on the PATH,
// since a package manager's link outlasts the folder of one version.
func For(h home.Home, program string) Setup {
	if linked, err := exec.LookPath(entryName); err == nil && filepath.IsAbs(linked) && sameFile(linked, program) {
		program = linked
	}
	return Setup{h, program}
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Entry returns the JSON to paste into any other client's configuration.
func (s Setup) Entry(policy string) string {
	other := Client{servers: "mcpServers", format: jsonFormat{}}
	return strings.TrimSpace(other.format.set("", other.at(), s.changes(other, nil, cmp.Or(policy, config.DefaultWorkspace))))
}

// entry is a parsed entry, or nil.
type entry map[string]any

func (e entry) command() string {
	command, _ := e["command"].(string)
	return command
}

func (e entry) list(key string) (items []string) {
	values, _ := e[key].([]any)
	for _, value := range values {
		items = append(items, fmt.Sprint(value))
	}
	return items
}

// flag returns the value of one of `gatehouse mcp`'s flags, and the other arguments.
func flag(args []string, name string) (value string, others []string) {
	for i := 0; i < len(args); i++ {
		if joined, found := strings.CutPrefix(args[i], name+"="); found {
			value = joined
		} else if args[i] == name && i+1 < len(args) {
			i++
			value = args[i]
		} else {
			others = append(others, args[i])
		}
	}
	return value, others
}

func (e entry) policy() string {
	policy, _ := flag(e.list("args"), "--policy")
	return cmp.Or(policy, config.DefaultWorkspace)
}

// ours reports whether an entry starts some copy of Gatehouse.
func (s Setup) ours(e entry) bool {
	named := strings.HasPrefix(strings.ToLower(filepath.Base(e.command())), entryName)
	return (named || e.command() == s.Program) && slices.Contains(e.list("args"), "mcp")
}

func (s Setup) args(e entry, policy string) []string {
	_, args := flag(e.list("args"), "--policy")
	if _, args = flag(args, "--home"); args == nil {
		args = []string{"mcp"}
	}
	if policy != config.DefaultWorkspace {
		args = append(args, "--policy", policy)
	}
	if s.Home.ID != "" {
		args = append(args, "--home", s.Home.Data)
	}
	return args
}

// usesHome reports whether an entry leads to this home.
func (s Setup) usesHome(e entry) bool {
	dir, _ := flag(e.list("args"), "--home")
	variable, _ := lookUp(e["env"], home.Variable).(string)
	if dir = cmp.Or(dir, variable); dir == "" {
		return s.Home.ID == ""
	}
	return s.Home.ID != "" && sameFile(dir, s.Home.Data)
}

// changes returns the keys that an entry lacks or has wrong. Under env are only those variables.
func (s Setup) changes(c Client, e entry, policy string) (changes table) {
	if c.typed && e["type"] != "stdio" {
		changes = append(changes, field{"type", "stdio"})
	}
	if e.command() != s.Program {
		changes = append(changes, field{"command", s.Program})
	}
	if args := s.args(e, policy); e == nil || e.policy() != policy || !s.usesHome(e) && !slices.Equal(args, e.list("args")) {
		changes = append(changes, field{"args", args})
	}
	if env := s.variables(e); env != nil {
		changes = append(changes, field{"env", env})
	}
	passed := e.list("env_vars")
	missing := slices.DeleteFunc(launch.Passing(), func(name string) bool { return slices.Contains(passed, name) })
	if c.strips && len(missing) > 0 {
		names, _ := e["env_vars"].([]any)
		for _, name := range missing {
			names = append(slices.Clip(names), name)
		}
		changes = append(changes, field{"env_vars", names})
	}
	return append(changes, s.timeouts(c, e)...)
}

func (s Setup) variables(e entry) (env table) {
	places := launch.Places(s.Home)
	if other, _ := lookUp(e["env"], home.Variable).(string); other != "" && s.Home.ID == "" {
		places[home.Variable] = "" // which stands for the default home
	}
	for _, name := range slices.Sorted(maps.Keys(places)) {
		if lookUp(e["env"], name) != places[name] {
			env = append(env, field{name, places[name]})
		}
	}
	return env
}

// timeouts raises those that are too short, and leaves a longer one as the person chose it.
func (s Setup) timeouts(c Client, e entry) (changes table) {
	settings, err := config.LoadSettings(s.Home)
	if err != nil {
		settings = policies.DefaultSettings() // the doctor reports the file
	}
	for _, w := range c.waits {
		needed, has := settings.PendingAfter+callMargin, float64(w.unset/w.unit)
		if w.toStart {
			needed = startTime
		}
		if set, err := strconv.ParseFloat(fmt.Sprint(e[w.key]), 64); err == nil {
			has = set
		}
		if units := int64(needed / w.unit); has < float64(units) {
			changes = append(changes, field{w.key, units})
		}
	}
	return changes
}
