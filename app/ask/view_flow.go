package ask

import (
	"cmp"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// ClearWords returns the label of the answer guard.Clear, and what it means.
func ClearWords() (label, meaning string) {
	return say.Text("This is a new conversation"), say.Text("Forgets what was read. Only if the agent cannot remember it.")
}

func (v *View) describeFlow(q guard.Question) {
	v.Title, v.CanClear = plain.Line(title(q)), true
	switch label := say.Text("Action"); {
	case len(q.Requests) == 0:
		v.fact(label, cmp.Or(useSummary(q), q.Flow.Action))
	case countWrites(q.Requests) > 0:
		v.fact(label, say.Text("Also a write: it can change something there"))
	default:
		v.fact(label, say.Text("A read, but all that is in the request goes there"))
	}
}

// flowMeaning says what a yes of wider scope allows.
func flowMeaning(scope guard.Scope, q guard.Question) string {
	// The grant names the destination as share_with would, which may be wider than its title.
	sources, to := joinAnd(q.Flow.Sources), q.Grant
	if at := strings.LastIndex(to, " to "); at >= 0 {
		to = to[at+len(" to "):]
	}
	meaning := say.Text("Allows any data from %s to %s, until this task ends.", sources, to)
	if scope == guard.Always {
		meaning = say.Text("Adds to share_with in the policy: any data from %s to %s.", sources, to)
	}
	if countWrites(q.Requests) > 0 {
		meaning += " " + say.Text("The write itself is allowed only this once.")
	}
	return plain.Line(meaning)
}
