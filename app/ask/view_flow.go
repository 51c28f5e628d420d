package ask

import (
	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

// The words for the answer guard.Clear.
const (
	ClearLabel   = "This is a new conversation"
	ClearMeaning = "Forgets what was read. Only if the agent cannot remember it."
)

func (v *View) describeFlow(q guard.Question) {
	v.Title, v.CanClear = plain.Line(q.Summary), true
	switch {
	case len(q.Requests) == 0:
		v.fact("Action", q.Flow.Action)
	case countWrites(q.Requests) > 0:
		v.fact("Action", "Also a write: it can change something there")
	default:
		v.fact("Action", "A read, but all that is in the request goes there")
	}
}

func flowScopeOption(scope guard.Scope, q guard.Question) ScopeOption {
	grant, write := plain.Line(q.Grant), ""
	if countWrites(q.Requests) > 0 {
		write = " The write itself is allowed only this once."
	}
	if scope == guard.Always {
		return ScopeOption{scope, "Always", "Adds to share_with in the policy: any " + grant + "." + write}
	}
	return ScopeOption{scope, "For this task", "Allows any " + grant + ", until this task ends." + write}
}
