package ask

import (
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// describeTeam says why the question offers no more than it does.
func (v *View) describeTeam(q guard.Question) {
	switch {
	case !q.Team:
	case q.Cost != nil || q.Limit != nil:
		v.factAs(Notice, say.Text("Team"), say.Text("This is all that your team's policy lets you add."))
	default:
		v.factAs(Notice, say.Text("Team"), say.Text("Your team's policy asks about this each time."))
	}
}
