package budget_test

import (
	"context"
	"testing"

	"gatehouse/app/budget"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

func (r *rig) team(caps string) *policies.Team {
	team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\n[cost]\n"+caps))
	must(r.t, err)
	return team
}

// member is rig.task under a team.
func (r *rig) member(name, caps string, team *policies.Team) *guard.Guard {
	config := r.task(name, caps).Config
	rules := config.Rules().Under(team)
	config.Rules = func() *policies.Rules { return rules }
	return guard.New(config)
}

// raisedMeanwhile has another task's yes arrive at the last moment before each reservation.
type raisedMeanwhile struct{ *budget.Ledger }

func (l raisedMeanwhile) Reserve(payer guard.Payer, caps guard.Caps, charge guard.Spend) (guard.Reservation, guard.Meters, error) {
	if err := l.Extend(payer, []guard.CapKind{guard.WorkspaceCap}, 5*policies.Dollar); err != nil {
		return guard.Reservation{}, guard.Meters{}, err
	}
	return l.Ledger.Reserve(payer, caps, charge)
}

func TestRaisesThatRacePassNoCapOfTheTeams(t *testing.T) {
	r := newRig(t)
	team := r.team("workspace = 2")
	config := r.member("t1", "task = 9\nworkspace = 1", team).Config
	config.Budget.Ledger = raisedMeanwhile{r.ledger}
	g := guard.New(config)
	r.reserve(g, 300*cent, cent, 200*cent)
	r.refuse(g, cent, "team.cost.workspace: $2.00 of $2.00")
	rows, err := r.ledger.Rows(budget.Survey{
		Workspaces: []string{"default"}, Team: team, Caps: func(string) *policies.Cost { return &g.Rules().Policy.Cost },
	})
	must(t, err)
	if *rows[0].Cap != 200*cent || rows[0].Extra != 100*cent {
		t.Errorf("the meter shows a cap of %s, with %s added", rows[0].Cap, rows[0].Extra)
	}
}

func TestTheGlobalCapSaysWhoseItIs(t *testing.T) {
	r := newRig(t)
	r.global = 50 * cent
	r.refuse(r.member("t1", "", r.team("global = 5")), 60*cent, "only in the settings")
	theirs := r.member("t2", "", r.team("global = 0.5"))
	r.refuse(theirs, 60*cent, "(team.cost.global: $0.00 of $0.50 is spent). That is the team's ceiling")
	r.reserve(theirs, 50*cent, 0, 50*cent)
	if missing := theirs.Allowance.MissingRules(); len(missing) > 0 {
		t.Errorf("the person is told to %q", missing)
	}
}

type noted struct{ questions []guard.Question }

func (n *noted) Ask(_ context.Context, q guard.Question) (guard.Answer, error) {
	n.questions = append(n.questions, q)
	return guard.Answer{Choice: guard.Allow}, nil
}

func TestNobodyIsAskedToAddWhatCouldNotBeEnough(t *testing.T) {
	r, person := newRig(t), &noted{}
	g := r.member("t1", "task = 1", r.team("task = 1.5"))
	g.Approver = person
	r.refuse(g, 160*cent, "team.cost.task")
	r.reserve(g, 140*cent, 0, 140*cent)
	if q := person.questions; len(q) != 1 || !q[0].Team || q[0].Cost.Extra != 50*cent {
		t.Errorf("the person was asked %+v", q)
	}
}

func TestAMembersPriceMakesNoKnownModelCheaperUnderATeamsCap(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		caps, model string
		want        policies.Money
	}{
		{"", "claude-sonnet-5-5", 30}, {"task = 1", "claude-sonnet-5-5", 32}, {"global = 1", "claude-sonnet-5-5", 32},
		{"ledger = 'postgres://db.example/g'", "claude-sonnet-5-5", 32}, {"global = 1", "a-local-model", 30},
	} {
		own := &policies.Settings{Model: policies.Model{Name: c.model, Price: &policies.ModelPrice{Output: 30 * policies.Dollar}}}
		price, err := budget.PriceOf(own.Under(r.team(c.caps)).Model)
		if got := price.Cost(budget.Tokens{Input: 1, Output: 1}); err != nil || got != c.want {
			t.Errorf("%+v costs %d (%v)", c, got, err)
		}
	}
}
