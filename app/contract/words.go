package contract

import (
	"slices"
	"strings"
	"time"

	"gatehouse/internal/say"
	"gatehouse/policies"
)

// maxListed bounds a list, since a policy may have thousands of rules. The rest are counted.
const maxListed = 20

var verdicts = []policies.Verdict{policies.Allow, policies.Ask, policies.Deny}

// patterns words a table's lists, each rule under what team leaves of it.
func patterns(allow, ask, deny policies.Patterns, team func(pattern string) leeway) (terms []Term) {
	for i, verdict := range verdicts {
		all := widestFirst([]policies.Patterns{allow, ask, deny}[i].Strings())
		for _, pattern := range all[:min(len(all), maxListed)] {
			terms = append(terms, heldTo(team(pattern), verdict, action(pattern)))
		}
		if more := len(all) - maxListed; more > 0 {
			rest := team(all[maxListed])
			for _, pattern := range all[maxListed+1:] {
				rest = rest.with(team(pattern))
			}
			terms = append(terms, heldTo(rest, verdict, say.Count(more, "%d more rule", "%d more rules")))
		}
	}
	return terms
}

// widestFirst orders a list that will be cut, so that its widest entries are not among those that are only counted.
func widestFirst(entries []string) []string {
	if len(entries) <= maxListed {
		return entries
	}
	rank := func(entry string) int {
		switch {
		case strings.Contains(entry, "://*."):
			return 1
		case strings.Contains(entry, "://*"): // any host
			return 0
		case strings.Contains(entry, "*"):
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b string) int { return rank(a) - rank(b) })
}

// precedence explains rules that do not all agree.
func precedence(rules []Term) []Term {
	if !slices.ContainsFunc(rules, func(rule Term) bool { return *rule.Verdict != *rules[0].Verdict }) {
		return nil
	}
	return []Term{fact(say.Text("Where two rules overlap, the stricter one wins."))}
}

// action words a pattern's canonical spelling.
func action(pattern string) string {
	methods, where, _ := strings.Cut(pattern, " ")
	where = place(where)
	named := strings.ReplaceAll(methods, "|", ", ")
	switch methods {
	case "*":
		return say.Text("Anything at %s", where)
	case "GET", "HEAD", "GET|HEAD":
		return say.Text("Reading %s", where)
	case "WS":
		return say.Text("A live connection to %s", where)
	case "DELETE":
		return say.Text("Deleting at %s", where)
	}
	if slices.Contains(strings.Split(methods, "|"), "GET") {
		return say.Text("Reading and sending (%s) at %s", named, where)
	}
	return say.Text("Sending (%s) to %s", named, where)
}

// place words an origin or a path. An unencrypted one keeps its scheme.
func place(where string) string {
	where = strings.TrimPrefix(strings.TrimPrefix(where, "https://"), "wss://")
	switch where {
	case "*":
		return say.Text("any public website")
	case "http://*":
		return say.Text("any unencrypted public website")
	case "/**":
		return say.Text("any address of the service")
	}
	if rest := strings.TrimPrefix(where, "http://"); strings.HasPrefix(rest, "*:") || strings.HasPrefix(rest, "*/") {
		return say.Text("any public website") + " (" + where + ")"
	}
	if domain, below := strings.CutPrefix(where, "*."); below && !strings.Contains(domain, "/") {
		return say.Text("any site under %s", domain)
	}
	if start, below := strings.CutSuffix(where, "/**"); below {
		return say.Text("%s and all below it", start)
	}
	if host, path, found := strings.Cut(where, "/"); found && host != "" && path == "" {
		return say.Text("the home page of %s", host)
	}
	return where
}

func list(items []string) string {
	if more := len(items) - maxListed; more > 0 {
		return say.Text("%s and others (%d)", strings.Join(items[:maxListed], ", "), more)
	}
	return strings.Join(items, ", ")
}

// Duration spells a time exactly, in the largest unit that divides it.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d%day == 0:
		return say.Count(int(d/day), "%d day", "%d days")
	case d%time.Hour == 0:
		return say.Count(int(d/time.Hour), "%d hour", "%d hours")
	case d%time.Minute == 0:
		return say.Count(int(d/time.Minute), "%d minute", "%d minutes")
	case d%time.Second == 0:
		return say.Count(int(d/time.Second), "%d second", "%d seconds")
	}
	return d.String()
}
