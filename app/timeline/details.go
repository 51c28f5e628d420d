package timeline

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// Detail is one fact about a step.
type Detail struct {
	Label, Text string
	// Verbatim is set for code, addresses and rules, as opposed to prose.
	Verbatim bool
}

// Details returns what one of a step's rows has to say.
func Details(row journal.Row) []Detail {
	f := decode(row)
	var all []Detail
	switch row.Type {
	case "result":
	case "reply", "used", "page_error":
		all = []Detail{{say.Text("Error"), f.Error, false}}
	case "call":
		script := f.argument("code")
		delete(f.Arguments, "code")
		all = []Detail{{say.Text("Tool"), f.Tool, true}, {say.Text("Script"), script, true}, {say.Text("Arguments"), f.arguments(), true}}
	case "sign":
		all = []Detail{{say.Text("Warning"), signStep(row).Subject, false}}
	case "skill":
		all = []Detail{{say.Text("Script"), f.Code, true}}
	default:
		reason := say.Text("Reason")
		if f.Refused != "" {
			reason = say.Text("What the agent was told")
		}
		var page string
		var sender policies.Page
		_, _ = json.Unmarshal(f.Page, &page), json.Unmarshal(f.Page, &sender) // a request's is an object
		all = []Detail{
			{say.Text("Warning"), f.warnings(), false},
			{say.Text("Action"), f.Summary, false},
			{say.Text("Address"), strings.TrimSpace(f.Method + " " + f.URL + page), true},
			{say.Text("Redirected from"), f.RedirectedFrom, true},
			{say.Text("Sent by a page of"), sender.Origin, true},
			{say.Text("Input"), strings.Join(append(f.Targets, f.Input...), "\n"), true},
			{say.Text("Files"), f.files(), true},
			{say.Text("What you were shown"), f.shown(), true},
			{say.Text("Rule"), f.Rule, true},
			{reason, f.Reason, false},
		}
	}
	return slices.DeleteFunc(all, func(d Detail) bool { return d.Text == "" })
}

func (f *fields) arguments() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(f.Arguments)) {
		lines = append(lines, name+": "+string(f.Arguments[name]))
	}
	return strings.Join(lines, "\n")
}

func (f *fields) files() string {
	lines := []string{f.Path}
	for _, file := range f.Files {
		lines = append(lines, fmt.Sprintf("%s (%s) > %s", file.Path, say.Size(file.Size), file.To))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// shown is the content of a question.
func (f *fields) shown() string {
	var parts []string
	for _, request := range f.Requests {
		lines := []string{request.Method + " " + request.URL}
		for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
			lines = append(lines, name+": "+request.Headers[name])
		}
		parts = append(parts, strings.Join(lines, "\n"), request.Body)
	}
	if f.Human != nil {
		parts = append(parts, f.Human.Origin, f.Human.Reason)
	}
	return strings.Join(slices.DeleteFunc(append(parts, f.Detail), func(part string) bool { return part == "" }), "\n\n")
}
