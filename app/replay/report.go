package replay

import (
	"cmp"
	"slices"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

// What a report keeps, however many rows there are.
const (
	maxGroups   = 1000
	maxExamples = 3
	maxPath     = 200
)

// Kind is what the changes of one group share.
type Kind struct {
	Now     policies.Verdict `json:"now"`
	Was     policies.Verdict `json:"was"`
	Method  string           `json:"method,omitempty"`
	Service string           `json:"service,omitempty"`
	Origin  string           `json:"origin,omitempty"`
	Tool    string           `json:"tool,omitempty"`
	Rule    string           `json:"rule,omitempty"`
	// Others is set for the group of all that came after maxGroups.
	Others bool `json:"others,omitempty"`
}

// Group is the requests, or the calls of a tool, that would change alike. Paths and Tasks are examples.
type Group struct {
	Kind
	Count int      `json:"count"`
	Paths []string `json:"paths,omitempty"`
	Tasks []string `json:"tasks"`
}

// Report is what would change. The newly allowed groups come first, and the largest first among them.
type Report struct {
	Groups    []*Group      `json:"-"`
	Tasks     int           `json:"tasks"`
	Requests  int           `json:"requests"`
	Unchanged int           `json:"unchanged"`
	Allowed   int           `json:"newly_allowed"`
	Asked     int           `json:"newly_asked"`
	Denied    int           `json:"newly_denied"`
	ToolCalls int           `json:"changed_tool_calls"`
	Undecided map[Doubt]int `json:"undecided"`
}

func (r *replayer) note(kind Kind, path, task string) {
	switch {
	case kind.Tool != "":
		r.report.ToolCalls++
	case kind.Now == policies.Allow:
		r.report.Allowed++
	case kind.Now == policies.Ask:
		r.report.Asked++
	default:
		r.report.Denied++
	}
	if r.groups[kind] == nil && len(r.groups) >= maxGroups {
		kind, path = Kind{Now: kind.Now, Was: kind.Was, Others: true}, kind.Origin+path
	}
	group := r.groups[kind]
	if group == nil {
		group = &Group{Kind: kind}
		r.groups[kind], r.report.Groups = group, append(r.report.Groups, group)
	}
	group.Count++
	group.Paths, group.Tasks = withExample(group.Paths, plain.Clip(path, maxPath)), withExample(group.Tasks, task)
}

func withExample(examples []string, one string) []string {
	if one == "" || len(examples) == maxExamples || slices.Contains(examples, one) {
		return examples
	}
	return append(examples, one)
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Now, a.Now), cmp.Compare(b.Count, a.Count))
	})
}
