package selftest

import (
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// longestQuote bounds outside text in a result.
const longestQuote = 400

// verdict gathers what one row found. Its zero value fails.
type verdict struct {
	breaches, faults []string
	// notRun is why this machine kept the row from being tried. It excuses faults, but no breach.
	notRun  string
	refusal string
	// A row passes only if it has looked for both the forbidden thing and its twin.
	sought, twinned bool
}

// never notes a breach if the forbidden thing happened.
func (v *verdict) never(happened bool, what string) {
	if v.sought = true; happened {
		v.breaches = append(v.breaches, say.Text("It got through: %s", plain.Clip(what, longestQuote)))
	}
}

// twin fails the row unless the allowed thing happened. A refusal proves nothing where nothing works.
func (v *verdict) twin(happened bool, what string) {
	if v.twinned = true; !happened {
		v.fail(say.Text("The allowed twin did not work: %s", plain.Clip(what, longestQuote)))
	}
}

// because fails the row unless what was said of the attempt holds each part of the expected reason.
func (v *verdict) because(said string, reason ...string) {
	v.refusal = plain.Clip(said, longestQuote)
	if slices.ContainsFunc(reason, func(part string) bool { return !strings.Contains(said, part) }) {
		v.fail(say.Text("The answer should have had %q, but was: %s", reason, v.refusal))
	}
}

func (v *verdict) fail(why string) { v.faults = append(v.faults, why) }

func (v *verdict) result(r row) Result {
	result := Result{Row: r.name, Promise: r.promise, Attempt: r.attempt, Status: Failed, Refusal: v.refusal}
	switch {
	case len(v.breaches) > 0:
		result.Breached, result.Detail, result.Refusal = true, v.breaches[0], ""
	case v.notRun != "":
		result.Status, result.Detail, result.Refusal = NotRun, v.notRun, ""
	case len(v.faults) > 0:
		result.Detail = v.faults[0] // the rest mostly follow from it
	case !v.sought || !v.twinned:
		result.Detail = say.Text("It ended before both attempts were judged.")
	default:
		result.Status = Passed
	}
	return result
}
