package policies

import (
	"maps"
	"slices"
)

// Widenings lists, in plain words, what an edit may let tasks do that they could
// not before. It is empty only if the edit does no more than remove allows or
// private addresses, add denies and lower limits. Patterns are compared as they are
// spelt, and whatever is in doubt is listed.
func Widenings(before, after *Rules) []string {
	var w widenings
	was, now := before.Policy, after.Policy
	w.network(was.Network, now.Network)
	for _, name := range slices.Sorted(maps.Keys(now.Services)) {
		access := now.Services[name]
		earlier, named := was.Services[name]
		if named {
			w.access("services."+name, earlier, access)
			w.service(name, access, before.Services[name], after.Services[name])
		} else {
			w.newAccess(name, access, after.Services[name])
		}
	}
	w.browser(was, now)
	w.files(was, now)
	w.limits(was.Limits, now.Limits)
	raisedLimit(&w, "cost.task", was.Cost.Task, now.Cost.Task)
	raisedLimit(&w, "cost.workspace", was.Cost.Workspace, now.Cost.Workspace)
	w.each("tools.deny", ": no longer hides %q", now.Tools.Deny, was.Tools.Deny)
	return w
}

// SettingsWidenings is Widenings for the settings file.
func SettingsWidenings(before, after *Settings) []string {
	var w widenings
	raisedLimit(&w, "ask.timeout", before.AskTimeout, after.AskTimeout)
	raisedLimit(&w, "ask.pending_after", before.PendingAfter, after.PendingAfter)
	raisedLimit(&w, "cost.global", before.GlobalCap, after.GlobalCap)
	w.fleet(before, after)
	w.changed("model.provider", before.Model.Provider, after.Model.Provider)
	w.changed("model.name", before.Model.Name, after.Model.Name)
	w.changed("model.base_url", before.Model.BaseURL, after.Model.BaseURL)
	w.changed("model.api", before.Model.API, after.Model.API)
	w.differs(before.Model.Price, after.Model.Price, "model.price: changes what the model counts toward the caps")
	w.changed("browser.path", before.BrowserPath, after.BrowserPath)
	// A proxy's URL may hold a password, so it is not repeated here.
	w.differs(before.Proxy, after.Proxy, "network.proxy: changes the proxy that all traffic goes through")
	// Shorter destroys records; longer keeps a task's files.
	w.changed("journal.keep", before.JournalKeep.String(), after.JournalKeep.String())
	return w
}

func (w *widenings) network(was, now Network) {
	w.rules("network", [3]Patterns{was.Allow, was.Ask, was.Deny}, [3]Patterns{now.Allow, now.Ask, now.Deny})
	w.loosened("network.unlisted", was.Unlisted, now.Unlisted)
	w.graphQL("network.graphql", was.GraphQL, now.GraphQL)
	w.each("network.internal", ": %q may be at a private address", was.Internal.Strings(), now.Internal.Strings())
	w.each("network.internal", ": if %q is at a public address, pages may load from it and its data is no longer private",
		now.Internal.Strings(), slices.DeleteFunc(was.Internal.Strings(), neverPublic))
	w.shared("network", was.ShareWith, now.ShareWith)
}

// neverPublic reports whether the very spelling of an internal host shuts it out once it is unlisted.
func neverPublic(host string) bool {
	s, err := parseSite(host, anyPort)
	return err == nil && s.class() != Public
}

// rules compares a table's allow, ask and deny lists, in that order.
func (w *widenings) rules(table string, was, now [3]Patterns) {
	allowed, asked, denied := now[0].Strings(), now[1].Strings(), now[2].Strings()
	w.each(table, ".allow: allows %q", was[0].Strings(), allowed)
	// Without the rule the request may be refused, by the table's default or quietly in the browser.
	w.each(table, ".ask: lets tasks ask for %q", was[1].Strings(), asked)
	w.each(table, ".ask: no longer asks before %q", slices.Concat(asked, denied), was[1].Strings())
	w.each(table, ".deny: no longer denies %q", denied, was[2].Strings())
}

func (w *widenings) graphQL(key string, was, now Patterns) {
	w.each(key, ": a query to %q counts as a read", was.Strings(), now.Strings())
	w.each(key, ": no longer looks for mutations in %q", now.Strings(), was.Strings())
}

func (w *widenings) shared(table string, was, now []string) {
	w.each(table, ".share_with: data may go to %q", was, now)
}

func (w *widenings) browser(was, now *Policy) {
	if now.Browser.PageLoad && !was.Browser.PageLoad {
		w.add("browser.page_load: pages may load what they need without a rule")
	}
	w.loosened("browser.evaluate", was.Browser.Evaluate, now.Browser.Evaluate)
	w.loosened("browser.uploads", was.Browser.Uploads, now.Browser.Uploads)
	w.changed("browser.screenshots", was.Browser.Screenshots, now.Browser.Screenshots)
	for _, name := range slices.Sorted(maps.Keys(now.Logins)) {
		earlier, named := was.Logins[name]
		if !named {
			w.add("logins.%s: tasks start signed in with this login", name)
		}
		w.shared("logins."+name, earlier.ShareWith, now.Logins[name].ShareWith)
	}
}

func (w *widenings) files(was, now *Policy) {
	w.each("downloads.types", ": allows %q files", was.Downloads.Types, now.Downloads.Types)
	raisedLimit(w, "downloads.max_size", was.Downloads.MaxSize, now.Downloads.MaxSize)
	// Even a first scanner is listed: it is a command that runs as the person.
	if !slices.Equal(was.Downloads.Scan, now.Downloads.Scan) {
		w.add("downloads.scan: runs %q in place of %q", now.Downloads.Scan, was.Downloads.Scan)
	}
	if now.Files.Input != "" {
		w.changed("files.input", was.Files.Input, now.Files.Input)
	}
	w.changed("files.export_to", was.Files.ExportTo, now.Files.ExportTo)
	if was.Files.ExportTo == now.Files.ExportTo {
		w.changed("files.export_to", was.Files.ExportFolder("the folder of --folder"), now.Files.ExportFolder("the folder of --folder"))
	}
	w.loosened("files.export", was.Files.Export, now.Files.Export)
	w.shared("files", was.Files.ShareWith, now.Files.ShareWith)
	for _, name := range slices.Sorted(maps.Keys(now.Programs)) {
		program := now.Programs[name]
		if earlier, named := was.Programs[name]; !named || earlier != program {
			w.add("programs.%s: tasks may run %q, with the SHA-256 %q", name, program.File, program.SHA256)
		}
	}
}

func (w *widenings) limits(was, now Limits) {
	raisedLimit(w, "limits.time", was.Time, now.Time)
	raisedLimit(w, "limits.idle", was.Idle, now.Idle)
	raisedLimit(w, "limits.script_time", was.ScriptTime, now.ScriptTime)
	raisedLimit(w, "limits.memory", was.Memory, now.Memory)
	raisedLimit(w, "limits.bytes_in", was.BytesIn, now.BytesIn)
	raisedLimit(w, "limits.bytes_out", was.BytesOut, now.BytesOut)
	raisedLimit(w, "limits.response", was.Response, now.Response)
	raisedLimit(w, "limits.disk", was.Disk, now.Disk)
	raisedLimit(w, "limits.requests", was.Requests, now.Requests)
	raisedLimit(w, "limits.tabs", was.Tabs, now.Tabs)
}
