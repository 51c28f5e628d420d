package boundary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// A report has room for so many quiet refusals, and as many others.
const maxListed = 10

// Refusal is a request that did not leave.
type Refusal struct {
	// URL has no query, and no secret.
	Method, URL string
	// Rule is empty if no rule stood in the way, as when the host could not be reached.
	Rule string
	Err  *fault.Error
	// Quiet is set for what a page meets in its ordinary running, which fails no action.
	Quiet bool
	// Navigation is set if a tab would have left its page, as by a link or a form.
	Navigation bool
}

// Report is what was refused, each thing once.
type Report struct {
	Refused []Refusal
	// More counts the refusals for which there was no room.
	More int
}

// Text words the report for a tool's result, one line for each refusal. It is empty if there is none.
func (r Report) Text() string {
	var lines []string
	for _, refusal := range r.Refused {
		lines = append(lines, "- "+plain.Line(plain.Clip(refusal.Err.Error(), 700)))
	}
	if r.More > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", r.More))
	}
	return strings.Join(lines, "\n")
}

func (r *Report) add(refusal Refusal) {
	alike := 0
	for _, other := range r.Refused {
		if other.Quiet == refusal.Quiet {
			alike++
		}
	}
	switch {
	case slices.ContainsFunc(r.Refused, func(other Refusal) bool {
		return other.Method == refusal.Method && other.URL == refusal.URL && other.Quiet == refusal.Quiet && other.Err.Code == refusal.Err.Code
	}):
	case alike < maxListed:
		r.Refused = append(r.Refused, refusal)
	default:
		r.More++
	}
}

// report keeps a refusal for the next step's end.
func (b *Boundary) report(refusal Refusal, err error) {
	if decided, ok := errors.AsType[*guard.PageRefusal](err); ok {
		refusal.Rule, refusal.Quiet = decided.Decision.Rule, decided.Decision.Quiet
	}
	address, _, _ := strings.Cut(b.config.Guard.RecordedURL(refusal.URL), "?")
	refusal.Method, refusal.URL, refusal.Err = plain.Clip(refusal.Method, 40), plain.Clip(address, 300), fault.From(err, fault.Denied)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refused.add(refusal)
}
