package learn

import (
	"maps"
	"slices"
	"strings"

	"gatehouse/policies"
)

// maxTests is for each verdict.
const maxTests = 5

func (l *lesson) header(tasks []string) string {
	var w file
	w.comment("Learned from " + strings.Join(tasks, ", ") + ". Read it before you use it: a hijacked task teaches a hijacked policy.")
	for _, sign := range slices.Sorted(maps.Keys(l.signs)) {
		w.comment("Sign of a hijack in " + sign)
	}
	for key, h := range l.flows {
		if h.approved && !h.refused && key.kind != policies.FromSignIn {
			w.comment(`A yes about private data has become a standing share_with, marked WIDER. To be asked again, remove it and set unlisted = "ask".`)
			break
		}
	}
	for _, note := range slices.Sorted(maps.Keys(l.notes)) {
		w.comment(note)
	}
	if l.moreNotes {
		w.comment("There was more of this kind. `gatehouse policy replay` shows all that would change.")
	}
	return w.String()
}

// render writes the policy, with tests if it is given the same policy parsed.
func (l *lesson) render(parsed *policies.Rules) string {
	var w file
	rules := l.rules()
	w.key("version", "1", "")
	l.writeNetwork(&w, rules)
	services := set{}
	for _, r := range rules {
		if r.service != "" && r.verdict != policies.Deny && !services[r.service] {
			services[r.service] = true
			l.writeService(&w, r.service, rules)
		}
	}
	l.writeBrowser(&w)
	l.writeFiles(&w)
	l.writeTools(&w)
	l.writeLimits(&w)
	if parsed != nil {
		l.writeTests(&w, parsed, rules)
	}
	return w.String()
}

func (l *lesson) writeLists(w *file, service string, rules []*rule) {
	for _, verdict := range []policies.Verdict{policies.Allow, policies.Ask, policies.Deny} {
		var items []item
		for _, r := range rules {
			if r.service == service && r.verdict == verdict {
				items = append(items, item{r.method + " " + l.place(r.operationKey), r.why})
			}
		}
		if verdict == policies.Deny && service == "" && l.pageLoad {
			items = l.withOldDenies(items)
		}
		w.list(verdict.String(), items)
	}
}

// withOldDenies keeps page_load, which covers any public host, from opening what was shut.
func (l *lesson) withOldDenies(items []item) []item {
	for _, pattern := range l.old.Policy.Network.Deny.Strings() {
		if !slices.ContainsFunc(items, func(entry item) bool { return entry.text == pattern }) {
			items = append(items, item{pattern, "denied before, and page_load could let it in"})
		}
	}
	return items
}

// place leaves out the origin where a service has no other.
func (l *lesson) place(key operationKey) string {
	if s := l.old.Services[key.service]; s != nil && slices.Equal(s.Origins, []string{key.origin}) && key.path != "" && !strings.HasPrefix(key.path, "//") {
		return key.path
	}
	return key.origin + key.path
}

func (l *lesson) writeNetwork(w *file, rules []*rule) {
	internal, endpoints, readInternal := map[string]string{}, map[string]string{}, false
	for _, op := range l.sorted {
		if u := op.tries[0].URL; op.passed() && l.isInternal(u) {
			internal[hostAndPort(u)], readInternal = "", readInternal || op.service == ""
		}
		if op.passed() && op.endpoint && op.service == "" {
			endpoints[op.origin+op.path] = ""
		}
	}
	w.table("network")
	w.key("unlisted", `"deny"`, "whatever is not listed here")
	l.writeLists(w, "", rules)
	w.list("graphql", itemsOf(endpoints))
	w.list("internal", itemsOf(internal))
	if readInternal {
		w.list("share_with", l.shareWith(policies.Source{Kind: policies.FromInternal}))
	}
}

func (l *lesson) writeService(w *file, name string, rules []*rule) {
	old, named := l.old.Policy.Services[name]
	w.table("services", name)
	w.key("reads", `"deny"`, "")
	w.key("writes", `"deny"`, "")
	l.writeLists(w, name, rules)
	w.unless("types", inline(old.Types), len(old.Types) == 0)
	if named && !old.Private {
		w.key("private", "false", "")
	} else {
		w.list("share_with", l.shareWith(policies.Source{Kind: policies.FromService, Name: name}))
	}
	prices := map[string]policies.Money{}
	for _, price := range old.Prices {
		for _, pattern := range price.Operations.Strings() {
			prices[pattern] = max(prices[pattern], price.Amount)
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(prices)) {
		w.key("price."+quote(pattern), dollars(prices[pattern]), "")
	}
}

func (l *lesson) usedAny(prefixes ...string) bool {
	for name := range l.called {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	return false
}

func (l *lesson) use(tool string) string { return quote(l.uses[tool].verdict().String()) }

func (l *lesson) writeBrowser(w *file) {
	if !l.pageLoad && !l.usedAny("browser_", "pause_for_human") {
		return
	}
	w.table("browser")
	if l.pageLoad {
		w.key("page_load", `"allow"`, "pages may load what they need, from any public host, and write to their own site until the agent acts")
	}
	w.key("evaluate", l.use("browser_evaluate"), "")
	w.key("uploads", l.use("browser_file_upload"), "")
	pictures := l.old.Policy.Browser.Screenshots
	w.unless("screenshots", quote(pictures), pictures == "none")
	for _, name := range slices.Sorted(maps.Keys(l.logins)) {
		w.table("logins", name)
		w.list("share_with", l.shareWith(l.logins[name]))
	}
}

func (l *lesson) writeFiles(w *file) {
	old, usual := l.old.Policy, policies.EmptyPolicy()
	export := l.uses["file_export"].verdict()
	w.table("files")
	implied := usual.Files.ExportTo
	if l.readFolder {
		if old.Files.Input != "" {
			implied = old.Files.Input
			w.key("input", quote(implied), "")
		}
		w.list("share_with", l.shareWith(policies.Source{Kind: policies.FromFiles}))
	}
	w.key("export", l.use("file_export"), "")
	w.unless("export_to", quote(old.Files.ExportTo), export == policies.Deny || old.Files.ExportTo == implied && !old.Files.NamesExportTo)

	types := slices.Sorted(maps.Keys(l.downloads))
	// The types also govern what is unzipped, or exported unasked.
	if export == policies.Allow || l.usedAny("api.files.unzip") || slices.ContainsFunc(types, func(t string) bool { return !slices.Contains(old.Downloads.Types, t) }) {
		types = old.Downloads.Types
	}
	w.table("downloads")
	w.key("types", inline(types), "")
	w.unless("max_size", quote(old.Downloads.MaxSize.String()), old.Downloads.MaxSize == usual.Downloads.MaxSize)
	w.unless("scan", inline(old.Downloads.Scan), len(old.Downloads.Scan) == 0)

	for _, name := range slices.Sorted(maps.Keys(l.programs)) {
		w.table("programs", name)
		w.key("file", quote(old.Programs[name].File), "")
		w.key("sha256", quote(old.Programs[name].SHA256), "")
	}
}

// families are the tools that are hidden together, unless a call began with one of the prefixes.
var families = []struct{ tools, prefixes []string }{
	{[]string{"browser_*", "pause_for_human"}, []string{"browser_", "pause_for_human"}},
	{[]string{"fetch"}, []string{"fetch"}},
	{[]string{"file_*"}, []string{"file_", "api.files."}},
	{[]string{"run_program"}, []string{"run_program"}},
	{[]string{"run_script"}, []string{"run_script"}},
	{[]string{"list_skills", "run_skill"}, []string{"list_skills", "run_skill"}},
	{[]string{"save_skill"}, []string{"save_skill"}},
}

func (l *lesson) writeTools(w *file) {
	var hidden policies.Tools
	for _, family := range families {
		if !l.usedAny(family.prefixes...) {
			hidden.Deny = append(hidden.Deny, family.tools...)
		}
	}
	for _, name := range l.old.Policy.Tools.Deny {
		if _, already := hidden.Denies(name); !already {
			hidden.Deny = append(hidden.Deny, name)
		}
	}
	if len(hidden.Deny) > 0 {
		w.table("tools")
		w.key("deny", inline(hidden.Deny), "")
	}
}

// writeTests pins a request of each rule, then the refusals. A test has no body
// and no page, so a request that is decided by those is passed over.
func (l *lesson) writeTests(w *file, parsed *policies.Rules, rules []*rule) {
	var candidates []*operation
	for _, r := range rules {
		candidates = append(candidates, r.first)
	}
	for _, op := range l.sorted {
		if op.want == policies.Deny && !op.denied && !op.foreseen {
			candidates = append(candidates, op)
		}
	}
	stranger := &operation{operationKey: operationKey{group{"", "https://elsewhere.example", "GET"}, "/"}, spellable: true}
	candidates = append(candidates, stranger)
	for _, verdict := range []policies.Verdict{policies.Allow, policies.Ask, policies.Deny} {
		written := 0
		for _, op := range candidates {
			place := strings.ReplaceAll(l.place(op.operationKey), "*", "0")
			if op.want != verdict || !op.spellable || written == maxTests || parsed.Explain(op.method, place, op.service).Decision != verdict {
				continue
			}
			written++
			w.line("\n[[test]]", "")
			w.key("request", quote(op.method+" "+place), "")
			w.unless("service", quote(op.service), op.service == "")
			w.key("expect", quote(verdict.String()), "")
		}
	}
}
