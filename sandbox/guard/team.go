package guard

import (
	"slices"
	"strings"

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

// teamCap is how far the person's answers and edits may take a cap.
func teamCap(team *policies.Team, kind CapKind) policies.Money {
	switch {
	case team == nil:
	case kind == TaskCap:
		return team.Policy.Cost.Task
	case kind == WorkspaceCap:
		return team.Policy.Cost.Workspace
	case team.GlobalCap != nil:
		return *team.GlobalCap
	}
	return policies.NoCeiling
}

// pastTeamCap refuses a charge that no answer or edit could make room for.
func pastTeamCap(team *policies.Team, charge Spend, meters Meters) error {
	for _, kind := range []CapKind{GlobalCap, WorkspaceCap, TaskCap} {
		if theirs := (Meter{Spent: meters.Of(kind).Spent, Cap: teamCap(team, kind)}); theirs.Left() < charge.Least {
			return fault.New(fault.Limit, "%s could cost %s, which would pass %s (%s: %s is spent). %s",
				charge.What, charge.Worst, kind.title(), policies.TeamPrefix+kind.Key(), theirs, pastTeam)
		}
	}
	return nil
}

// teamRoom is the most that a yes may add.
func (q *CostQuestion) teamRoom(team *policies.Team) policies.Money {
	room := policies.Money(policies.NoCeiling)
	for _, kind := range q.Raises {
		room = min(room, teamCap(team, kind)-q.Of(kind).Cap)
	}
	return room
}

// NameTeam adds, to the refusal at a limit whose figure is the team's, that it is. What
// enforces such a limit, as a script's worker does, knows only its key and its figure.
func (g *Guard) NameTeam(refusal *fault.Error) *fault.Error {
	if refusal == nil || refusal.Code != fault.Limit || !slices.Contains(g.Rules().TeamsFigures(), refusal.Key) {
		return refusal
	}
	named := refusal.Reworded("%s. That limit is the team's (%s), so only its administrator can raise it",
		strings.TrimSuffix(refusal.Message, "."), policies.TeamPrefix+refusal.Key)
	named.Key = ""
	return named
}
