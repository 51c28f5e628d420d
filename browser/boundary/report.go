package boundary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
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

	others int // the quiet ones that it stands for too
}

// Report is what was refused, each thing once.
type Report struct {
	Refused []Refusal
	// More counts the refusals for which there was no room.
	More int

	ways []string // to have quiet ones allowed
}

// Text words the report for a tool's result. It is empty if there is nothing to
// say. If the first refusal that is not quiet is a navigation's, it is left
// out, since that is the call's error.
func (r Report) Text() string {
	var lines []string
	cause := slices.IndexFunc(r.Refused, func(refusal Refusal) bool { return !refusal.Quiet })
	for i, refusal := range r.Refused {
		if i != cause || !refusal.Navigation {
			lines = append(lines, "- "+plain.Line(plain.Clip(refusal.text(), 700)))
		}
	}
	if r.More > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", r.More))
	}
	return strings.Join(append(lines, r.ways...), "\n")
}

func (r Refusal) text() string {
	others := ""
	if r.others > 0 {
		others = fmt.Sprintf(" (and %d more there)", r.others)
	}
	if r.Quiet && r.Rule != "" {
		return fmt.Sprintf("%s %s%s is denied by %s", r.Method, r.URL, others, r.Rule)
	}
	return r.Err.Error() + others
}

// joins reports whether one line will do for two refusals. For quiet ones it does for a host and a rule.
func (r Refusal) joins(other Refusal) bool {
	if r.Quiet != other.Quiet || r.Err.Code != other.Err.Code {
		return false
	}
	if r.Quiet {
		return r.Rule == other.Rule && webOrigin(r.URL) == webOrigin(other.URL)
	}
	return r.Method == other.Method && r.URL == other.URL
}

func (r *Report) add(refusal Refusal) {
	alike := 0
	for i, other := range r.Refused {
		if refusal.joins(other) {
			if refusal.Quiet {
				r.Refused[i].others++
			}
			return
		}
		if other.Quiet == refusal.Quiet {
			alike++
		}
	}
	if alike < maxListed {
		r.Refused = append(r.Refused, refusal)
	} else {
		r.More++
	}
}

// wayPast says how a quiet refusal could be lifted. It names no address, so that one line serves for all.
func wayPast(decision policies.Decision) string {
	switch {
	case !decision.Quiet:
	case decision.Team:
		return "A rule that begins with team. is the team's, and only its administrator can change it."
	case decision.Rule == "network.internal":
		return "If the task needs a private or loopback address, the person can add it to network.internal."
	case decision.Row == policies.RowSummoned:
		return "Since you gave a page text, what pages load from other sites could carry private data. " +
			"If the task needs such a site, the person can add it to that share_with."
	case decision.Row == policies.RowOther:
		return decision.Way
	}
	return ""
}

// report keeps a refusal for the next step's end.
func (b *Boundary) report(refusal Refusal, err error) {
	var way string
	if decided, ok := errors.AsType[*guard.PageRefusal](err); ok {
		refusal.Rule, refusal.Quiet, way = decided.Decision.Rule, decided.Decision.Quiet, wayPast(decided.Decision)
	}
	address, _, _ := strings.Cut(b.config.Guard.RecordedURL(refusal.URL), "?")
	refusal.Method, refusal.URL, refusal.Err = plain.Clip(refusal.Method, 40), plain.Clip(address, 300), fault.From(err, fault.Denied)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refused.add(refusal)
	if way != "" && !slices.Contains(b.refused.ways, way) {
		b.refused.ways = append(b.refused.ways, way)
	}
}
