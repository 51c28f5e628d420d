package policies

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// WarningKind says what is amiss. Its values are printed in JSON.
type WarningKind string

// The kinds of warning.
const (
	NeverApplies WarningKind = "never_applies" // to remove it would change no verdict
	Unreached    WarningKind = "unreached"     // it lacks a rule elsewhere
	Broad        WarningKind = "broad"
	Unknown      WarningKind = "unknown"
)

// Warning is something in a valid policy that its writer is unlikely to have meant.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Line    int         `json:"line"`
	Column  int         `json:"column"`
	Message string      `json:"message"`

	at int
}

// spot is a key of the file, which may be absent.
type spot struct {
	name string
	*value
}

func (s spot) key(key string) spot {
	inner := spot{strings.TrimPrefix(s.name+"."+clip(key), "."), s.fields[key]}
	if inner.value == nil {
		inner.value = &value{at: s.at, keyAt: s.keyAt}
	}
	return inner
}

// review collects a policy's warnings.
type review struct {
	*Rules
	found    []Warning
	internal siteSet
}

// Warnings reviews the policy, in the file's order. tools names every tool that exists.
func (r *Rules) Warnings(tools []string) []Warning {
	r = r.Local()
	// Places are found by parsing again, so that the policies in force need not keep their syntax trees.
	file, err := openDocument(r.Policy.file, r.Policy.text)
	if err != nil || r.Policy.text == nil {
		return nil
	}
	top := spot{value: file.value}
	w := &review{Rules: r, internal: newSiteSet(slices.Collect(maps.Keys(r.Policy.Network.Internal.set)))}
	w.network(top.key("network"))
	for name := range r.Policy.Services {
		w.service(top.key("services").key(name), name)
	}
	for name, login := range r.Policy.Logins {
		w.sharing(top.key("logins").key(name), login.ShareWith, "")
	}
	w.sharing(top.key("files"), r.Policy.Files.ShareWith, "")
	w.tools(top.key("tools").key("deny"), tools)
	if r.Policy.Browser.Evaluate == Allow && len(r.Policy.Logins) > 0 {
		w.add(Broad, top.key("browser").key("evaluate").at,
			`browser.evaluate = "allow" lets an agent run its own code, unasked, in pages that your saved logins have signed in to; write "ask"`)
	}
	return file.doc.locate(w.found)
}

// locate orders warnings and gives each its line and column, in one pass even over one long line.
func (d *document) locate(warnings []Warning) []Warning {
	slices.SortStableFunc(warnings, func(a, b Warning) int { return cmp.Compare(a.at, b.at) })
	last := Warning{}
	for i := range warnings {
		w := &warnings[i]
		if w.Line = d.line(w.at); w.Line != last.Line {
			last = Warning{Column: 1, at: d.lineStarts[w.Line-1]}
		}
		w.Column = last.Column + utf8.RuneCount(d.text[last.at:w.at])
		last = *w
	}
	return warnings
}

func (w *review) add(kind WarningKind, at int, format string, args ...any) {
	w.found = append(w.found, Warning{Kind: kind, at: at, Message: fmt.Sprintf(format, args...)})
}

// item warns of one entry of a list. words continue the sentence that names it.
func (w *review) item(kind WarningKind, list spot, i int, words string) {
	if kind == NeverApplies {
		words = "never applies: " + words
	}
	w.add(kind, list.items[i].at, "%s in %s %s", quote(list.items[i].text), list.name, words)
}

// distinct warns of a list's repeats, and calls visit with the index of each other entry.
func (w *review) distinct(list spot, spellings []string, visit func(i int)) {
	first := make(map[string]int, len(spellings))
	for i, spelling := range spellings {
		if j, seen := first[spelling]; seen {
			w.item(NeverApplies, list, i, "it repeats "+quote(list.items[j].text)+"; remove it")
			continue
		}
		first[spelling] = i
		visit(i)
	}
}

func (w *review) tools(list spot, names []string) {
	deny := w.Policy.Tools.Deny
	w.distinct(list, deny, func(i int) {
		if !slices.ContainsFunc(names, func(name string) bool {
			_, denied := Tools{Deny: deny[i : i+1]}.Denies(name)
			return denied
		}) {
			w.item(NeverApplies, list, i, fmt.Sprintf("it matches no tool; did you mean %q?", nearest(deny[i], names)))
		}
	})
}

// sharing reviews a table's share_with. idle says why it is of no use, if it is of none.
func (w *review) sharing(table spot, entries []string, idle string) {
	list := table.key("share_with")
	w.distinct(list, entries, func(i int) {
		entry := entries[i]
		_, named := w.Policy.Services[entry]
		origin, err := parsePattern(entry, noMethods)
		switch {
		case idle != "":
			w.item(NeverApplies, list, i, idle)
		case err == nil && origin.site.host == "*":
			w.item(Broad, list, i, "lets private data go to any host with no question, an attacker's too; list the origins that need it")
		case err == nil:
			w.publicSuffix(list, i, origin.site)
		case w.Services[entry] == nil && strings.Contains(entry, "."):
			w.item(Unknown, list, i, "names no known service; for a website, write "+quote("https://"+entry))
		case w.Services[entry] == nil:
			w.item(Unknown, list, i, "names no known service; "+w.nearestService(entry))
		case !named:
			w.item(Unreached, list, i, fmt.Sprintf("is a service that this policy does not let tasks use; add [services.%s], or remove it", entry))
		}
	})
}

func (w *review) nearestService(name string) string {
	const listing = "`gatehouse services` lists the known ones"
	if len(w.Services) == 0 {
		return listing
	}
	return fmt.Sprintf("did you mean %q? %s", nearest(name, slices.Sorted(maps.Keys(w.Services))), listing)
}
