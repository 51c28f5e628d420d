package guard

import (
	"context"
	"fmt"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

const pastTeam = "That is the team's ceiling, which nobody here can raise. Stop, and tell the person what is left to do"

// ceiling is how far the person's answers may take a meter.
func (m meter) ceiling(rules *policies.Rules) int64 {
	if rules.Team == nil {
		return policies.NoCeiling
	}
	return m.limit(rules.Team.Policy.Limits)
}

// teamFlow returns the team's objection to taking the sources' data to a destination, if it has one.
func teamFlow(rules *policies.Rules, sources []policies.Source, to policies.Destination) (policies.Decision, bool) {
	for _, source := range sources {
		if d := rules.TeamFlow(source, to); d.Team {
			return d, true
		}
	}
	return policies.Decision{}, false
}

// teamCap is how far the person's answers may take a cap.
func (g *Guard) teamCap(kind CapKind) policies.Money {
	switch team := g.Rules().Team; {
	case team != nil && kind == TaskCap:
		return team.Policy.Cost.Task
	case team != nil && kind == WorkspaceCap:
		return team.Policy.Cost.Workspace
	}
	return policies.NoCeiling
}

// askAtCap asks for no more than the team leaves room for, and not at all if it leaves none.
func (g *Guard) askAtCap(ctx context.Context, q Question) (Answer, error) {
	room := policies.Money(policies.NoCeiling)
	for _, kind := range q.Cost.Raises {
		left := g.teamCap(kind) - max(0, q.Cost.Of(kind).Cap)
		if left <= 0 {
			return Answer{}, fault.New(fault.Limit, "%s. The most that %s allows is %s. %s", q.Reason, policies.TeamPrefix+kind.Key(), g.teamCap(kind), pastTeam)
		}
		room = min(room, left)
	}
	if q.Cost.Extra > room {
		q.Cost.Extra, q.Team = room, true
		q.Summary = fmt.Sprintf("Add %s to %s", room, capWords(q.Cost.Raises, CapKind.title))
	}
	answer, err := g.put(ctx, q)
	if answer.Amount != nil && answer.CheckAmount() == nil {
		answer.Amount = new(min(*answer.Amount, room))
	}
	return answer, err
}

// teamLedger keeps the caps under the team's, with all that the person has added,
// which may be from before the team's cap was lowered.
type teamLedger struct {
	Ledger
	guard *Guard
}

func (l teamLedger) Reserve(payer Payer, caps Caps, charge Spend) (Reservation, Meters, error) {
	caps, err := l.lower(payer, caps)
	if err != nil {
		return Reservation{}, Meters{}, err
	}
	return l.Ledger.Reserve(payer, caps, charge)
}

func (l teamLedger) Read(payer Payer, caps Caps) (Meters, error) {
	caps, err := l.lower(payer, caps)
	if err != nil {
		return Meters{}, err
	}
	return l.Ledger.Read(payer, caps)
}

func (l teamLedger) lower(payer Payer, caps Caps) (Caps, error) {
	task, workspace := l.guard.teamCap(TaskCap), l.guard.teamCap(WorkspaceCap)
	if min(task, workspace) == policies.NoCeiling {
		return caps, nil
	}
	meters, err := l.Ledger.Read(payer, caps)
	caps.Task, caps.Workspace = min(caps.Task, task-meters.Task.Extra), min(caps.Workspace, workspace-meters.Workspace.Extra)
	return caps, err
}
