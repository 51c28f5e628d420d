package tools

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

const (
	// A search shows its best few; a whole service is read in longer pages.
	searchPage, browsePage = 15, 50
	// maxDescription keeps a page within one result, whatever a file says.
	maxDescription = 500
)

// found is one page of a search of the services' operations.
type found struct {
	Matches    []match `json:"matches"`
	Total      int     `json:"total"`
	NextOffset int     `json:"next_offset,omitempty"`
}

type match struct {
	Service string `json:"service"`
	Method  string `json:"method"`
	Path    string `json:"path"`
	Origin  string `json:"origin,omitempty"`
	Summary string `json:"summary,omitempty"`
	Params  string `json:"params,omitempty"`
	Effect  string `json:"effect"`
	// Decision is for values that no rule singles out. At a GraphQL endpoint it is a query's.
	Decision string `json:"decision"`
	Mutation string `json:"mutation,omitempty"`
	EachTime bool   `json:"each_time,omitempty"`

	words, score int
}

// search ranks the operations that have the most of the query's words. With no
// query it lists them all. Among equals, reads and short paths come first.
func search(rules *policies.Rules, services []string, query string, offset int) *found {
	terms := termsOf(query)
	matches, most := []match{}, 0
	for _, name := range services {
		service := rules.Services[name]
		for _, op := range operationsOf(service) {
			m := match{Service: name, Method: op.Method, Path: op.Path, Summary: op.Summary, Params: op.Params}
			if slices.Contains(service.Origins, op.Origin) {
				m.Origin = op.Origin
			}
			m.rank(terms)
			matches, most = append(matches, m), max(most, m.words)
		}
	}
	size := browsePage
	if strings.TrimSpace(query) != "" {
		size = searchPage
		matches = slices.DeleteFunc(matches, func(m match) bool { return m.words < max(most, 1) })
	}
	for i := range matches {
		matches[i].decide(rules)
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(b.score-a.score, cmp.Compare(a.Effect, b.Effect), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"))
	})
	page := matches[min(offset, len(matches)):]
	out := &found{Matches: page[:min(size, len(page))], Total: len(matches)}
	if len(page) > size {
		out.NextOffset = offset + size
	}
	for i, m := range out.Matches {
		out.Matches[i].Summary, out.Matches[i].Params = plain.Clip(m.Summary, maxDescription), plain.Clip(m.Params, maxDescription)
	}
	return out
}

// varying is a path's segment that stands for some value.
var varying = regexp.MustCompile(`[^/]*[{*][^/]*`)

// operationsOf is what a service describes, and the reads that it only lists.
// If it describes nothing, its other lists count too.
func operationsOf(service *policies.Service) []policies.Described {
	ops := slices.Clone(service.Operations)
	shapeOf := func(op policies.Described) string { return op.Method + " " + varying.ReplaceAllString(op.Path, "*") }
	known := map[string]bool{}
	for _, op := range ops {
		known[shapeOf(op)] = true
	}
	patterns := service.Reads.Strings()
	for _, endpoint := range service.GraphQL.Strings() {
		patterns = append(patterns, "POST "+endpoint)
	}
	if len(ops) == 0 {
		patterns = slices.Concat(patterns, service.Writes.Strings(), service.EachTime.Strings(), service.Never.Strings())
	}
	for _, pattern := range patterns {
		methods, place, _ := strings.Cut(pattern, " ")
		op := policies.Described{Path: place}
		if scheme, rest, absolute := strings.Cut(place, "://"); absolute && place[0] != '/' {
			host, path, _ := strings.Cut(rest, "/")
			op.Origin, op.Path = scheme+"://"+host, "/"+cmp.Or(path, "**")
		}
		for op.Method = range strings.SplitSeq(methods, "|") {
			if shape := shapeOf(op); !known[shape] {
				ops, known[shape] = append(ops, op), true
			}
		}
	}
	return ops
}

var blank = regexp.MustCompile(`\{[^/}]*\}|\*+`)

func (m *match) decide(rules *policies.Rules) {
	m.Effect, m.Decision = "write", policies.Deny.String()
	request := policies.Request{Method: strings.Replace(m.Method, "*", "POST", 1), Service: m.Service, GraphQL: policies.PureQuery}
	var err error
	if request.URL, err = rules.ServiceURL(m.Service, request.Method, m.Origin+blank.ReplaceAllString(m.Path, "_")); err != nil {
		return
	}
	d := rules.Decide(request)
	m.Decision, m.EachTime = d.Verdict.String(), d.OnceOnly && d.Verdict == policies.Ask
	if !d.Write {
		m.Effect = "read"
	}
	if rules.IsGraphQL(request) {
		request.GraphQL = policies.MayMutate
		m.Mutation = rules.Decide(request).Verdict.String()
	}
}
