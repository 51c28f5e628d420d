package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

var verdictWords = map[policies.Verdict]string{policies.Allow: "allowed", policies.Ask: "asked", policies.Deny: "denied"}

var doubtWords = map[Doubt]string{
	ByGate:     "refused before any rule was tried",
	InexactURL: "with a URL that the journal cut short or masked",
	UnreadBody: "with a body that was not read as GraphQL at the time",
	Unreadable: "in a row that cannot be read",
}

// Lines words the report for a person. They hold outside text.
func (r *Report) Lines() (lines []string) {
	for i, group := range r.Groups {
		if i == 0 || group.Now != r.Groups[i-1].Now {
			lines = append(lines, "", "Newly "+verdictWords[group.Now])
		}
		lines = append(lines, group.lines()...)
	}
	if len(r.Undecided) > 0 {
		lines = append(lines, "", "Could not be decided again")
	}
	undecided := 0
	for _, doubt := range slices.Sorted(maps.Keys(r.Undecided)) {
		lines = append(lines, fmt.Sprintf("%8d  %s", r.Undecided[doubt], doubtWords[doubt]))
		undecided += r.Undecided[doubt]
	}
	total := fmt.Sprintf("%s in %s: %d newly allowed, %d newly asked, %d newly denied, %d unchanged",
		plain.Count(r.Requests, "request"), plain.Count(r.Tasks, "task"), r.Allowed, r.Asked, r.Denied, r.Unchanged)
	if undecided > 0 {
		total += fmt.Sprintf(", %d undecided", undecided)
	}
	if r.ToolCalls > 0 {
		total += "; " + plain.Count(r.ToolCalls, "tool call") + " would change too"
	}
	return append(lines, "", total+".")
}

func (g *Group) lines() []string {
	subject := g.Method + " " + g.Origin
	switch {
	case g.Others:
		subject = "others, too varied to list"
	case g.Tool != "":
		subject = "the tool " + g.Tool
	case g.Service != "":
		subject += " as " + g.Service
	}
	lines := []string{fmt.Sprintf("%8d  %s (was %s)", g.Count, subject, verdictWords[g.Was])}
	for _, detail := range [][2]string{{"rule", g.Rule}, {"paths", strings.Join(g.Paths, "  ")}, {"tasks", strings.Join(g.Tasks, "  ")}} {
		if detail[1] != "" {
			lines = append(lines, fmt.Sprintf("          %-6s %s", detail[0], detail[1]))
		}
	}
	return lines
}
