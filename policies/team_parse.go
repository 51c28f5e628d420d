package policies

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

const maxTeamName = 80

// ParseTeam reads a team policy's bytes and runs its tests; file is its name in
// errors, each of which is a *FileError.
func ParseTeam(file string, source []byte) (*Team, error) {
	top, err := openDocument(file, source)
	if err != nil {
		return nil, err
	}
	if err := top.checkVersion(); err != nil {
		return nil, err
	}
	t := openTeam()
	t.Hash, t.Policy.file = top.doc.hash, file
	if top.text("name", &t.Name) && utf8.RuneCountInString(t.Name) > maxTeamName {
		top.fail("name", "is longer than the limit of %d characters", maxTeamName)
	}
	top.require("serial", "1, and raise it with each change")
	integer(top, "serial", &t.Serial, 1, math.MaxInt64)
	t.readServices(top.table("services"))
	t.readNetwork(top.table("network"))
	t.readBrowser(top)
	t.readFiles(top)
	t.Policy.Tools.read(top.table("tools"))
	t.Policy.Limits.read(top.table("limits"))
	t.readCost(top.table("cost"))
	t.Policy.Tests = readTests(top)
	for _, key := range []string{"ask", "model", "journal", "window"} {
		top.noCeiling(key, "it is one of each person's settings")
	}
	if err := top.doc.err(); err != nil {
		return nil, err
	}
	if err := errors.Join(t.rules().test(t.Decide)...); err != nil {
		return nil, err
	}
	return t, nil
}

// noCeiling refuses a key that means something only in a person's own files.
func (t *table) noCeiling(key, why string) {
	if t.has(key) {
		t.known[key] = true
		t.fail(key, "cannot be in a team policy, which only sets ceilings: %s. Remove it", why)
	}
}

// note remembers which of a table's keys the file has, for Sets.
func (t *Team) note(in *table, prefix string, keys ...string) {
	for _, key := range keys {
		t.set[prefix+key] = in.has(key)
	}
}

func (t *Team) readNetwork(in *table) {
	t.Policy.Network.read(in)
	t.note(in, "network.", "internal", "share_with")
	t.checkShareWith(in, t.Policy.Network.ShareWith)
	in.noCeiling("proxy", "it is one of each person's settings")
}

func (t *Team) readServices(all *table) {
	tables := named(all, func(in *table) *table { return in })
	t.Policy.Services = map[string]ServiceAccess{}
	for _, name := range all.keys {
		if in := tables[name]; in != nil {
			t.define(name, in)
		}
	}
	for _, name := range all.keys {
		in := tables[name]
		if in == nil {
			continue
		}
		access := readServiceAccess(in)
		if !in.has("writes") {
			access.Writes = Allow
		}
		if in.has("share_with") && !access.Private {
			in.fail("share_with", "means nothing with private = false; remove one of them")
		}
		access.Private = access.Private && (in.has("private") || in.has("share_with"))
		t.note(in, "services."+name+".", "share_with")
		t.checkShareWith(in, access.ShareWith)
		t.Policy.Services[name] = access
	}
}

// define finds what a service is: the file's own definition, or else the built-in one. A person's files have no say.
func (t *Team) define(name string, in *table) {
	s, definition := BuiltIn(name), in.table("definition")
	if in.has("definition") {
		s = readDefinition(name, definition)
	} else if s == nil {
		in.doc.fail(in.at, "%s is not built in, so the team policy must say where it is: add [%s.definition] with origins and reads",
			quote(name), in.name)
	}
	if s == nil {
		return
	}
	t.Services[name] = s
	for _, origin := range s.Origins {
		u, err := ParseURL(origin)
		if err != nil {
			continue // cleanOrigin lets none through
		}
		for _, alias := range (site{u.name(), u.port}).aliases() {
			if other, taken := t.homes[alias]; taken && other.service != name {
				in.doc.fail(in.at, "%s and %s are both at %s; a team's rules go by origin, so make them one service", quote(other.service), quote(name), origin)
				return
			}
			t.homes[alias] = teamHome{name, u.scheme}
		}
	}
}

func readDefinition(name string, in *table) *Service {
	s, err := startService(in, BuiltIn)
	if err != nil {
		s = &Service{} // the fault is noted, and the other keys are still worth checking
	}
	s.Name, s.Title, s.BuiltIn = name, name, false
	s.readOperations(in)
	for _, key := range []string{"auth", "rate_limit", "operations"} {
		in.noCeiling(key, "it belongs in each person's service file")
	}
	return s
}

// checkShareWith refuses a service's name that only a person's files could explain.
func (t *Team) checkShareWith(in *table, entries []string) {
	for _, entry := range entries {
		if !strings.Contains(entry, "://") && t.Services[entry] == nil {
			in.fail("share_with", "names %s, which is not one of the team policy's services; add [services.%s], or give an origin", quote(entry), clip(entry))
		}
	}
}

func (t *Team) readBrowser(top *table) {
	browser := top.table("browser")
	t.Policy.Browser.read(browser)
	t.note(browser, "browser.", "page_load")
	browser.noCeiling("screenshots", "it says what is recorded, not what is allowed")
	browser.noCeiling("path", "it is one of each person's settings")

	t.note(top, "", "logins")
	logins := top.table("logins")
	t.Policy.Logins = named(logins, func(in *table) Login {
		login := Login{ShareWith: readShareWith(in)}
		t.checkShareWith(in, login.ShareWith)
		return login
	})
	for name, v := range logins.fields {
		t.set["logins."+name+".share_with"] = v.kind == unstable.Table && v.fields["share_with"] != nil
	}
}

func (t *Team) readFiles(top *table) {
	const theirs = "paths differ from one computer to the next"
	p := t.Policy
	downloads := top.table("downloads")
	p.Downloads.read(downloads)
	t.note(downloads, "downloads.", "types")
	downloads.noCeiling("scan", "it would run a command on each person's computer")

	files := top.table("files")
	p.Files.read(files)
	t.note(files, "files.", "share_with")
	t.checkShareWith(files, p.Files.ShareWith)
	files.noCeiling("input", theirs)
	files.noCeiling("export_to", theirs)

	t.note(top, "", "programs")
	p.Programs = named(top.table("programs"), func(in *table) Program {
		in.noCeiling("file", theirs)
		return Program{SHA256: readPin(in)}
	})
}

func (t *Team) readCost(in *table) {
	in.money("task", &t.Policy.Cost.Task)
	in.money("workspace", &t.Policy.Cost.Workspace)
	var global Money
	if in.money("global", &global); in.has("global") {
		t.GlobalCap = &global
	}
	if in.fleet(&t.Ledger, &t.FleetCap); in.has("fleet") && t.Ledger == "" {
		in.fail("fleet", "needs cost.ledger beside it, or each person could count toward it in a ledger of their own")
	}
}

// pins reports whether the team's [programs] has a program of this hash, under whatever name.
func (t *Team) pins(program Program) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.Policy.Programs)), func(pinned Program) bool { return pinned.SHA256 == program.SHA256 })
}
