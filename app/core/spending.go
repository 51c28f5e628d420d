package core

import (
	"context"

	"gatehouse/app/budget"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// costliestShown is how many tasks Spending names.
const costliestShown = 5

// SpentToday returns the meter of the global cap, for the UTC day.
func (c *Core) SpentToday() (guard.Meter, error) {
	meters, err := c.ledger.Read(guard.Payer{}, guard.Caps{Global: c.Settings().GlobalCap})
	return meters.Global, err
}

// FleetToday returns the fleet's meter and then its members' rows, or nothing without a ledger. It waits for the network.
func (c *Core) FleetToday(ctx context.Context) ([]budget.Row, error) { return c.fleet.Today(ctx) }

// Spending is what agents have spent.
type Spending struct {
	Meters    map[guard.CapKind][]budget.Row // of the running tasks, each workspace, and the day
	Costliest []budget.TaskCost              // in the last 24 hours
	History   budget.History
}

// Spending reads the meters, and the history of that many days.
func (c *Core) Spending(days int) (s Spending, err error) {
	survey := budget.Survey{SkipEnded: true, Workspaces: c.Policies(), Global: c.Settings().GlobalCap, Team: c.Team(), Caps: c.capsInForce}
	if survey.Recent, err = c.ledger.Recent(); err != nil {
		return s, err
	}
	for _, running := range c.Running() {
		survey.Open = append(survey.Open, guard.Payer{Task: running.ID, Workspace: running.Workspace})
	}
	rows, err := c.ledger.Rows(survey)
	if err != nil {
		return s, err
	}
	s.Meters, s.Costliest = map[guard.CapKind][]budget.Row{}, budget.Costliest(survey.Recent, costliestShown)
	for _, row := range rows {
		s.Meters[row.Meter] = append(s.Meters[row.Meter], row)
	}
	s.History, err = c.ledger.History(days)
	return s, err
}

func (c *Core) capsInForce(name string) *policies.Cost {
	workspace, err := c.files.Workspace(name)
	if err != nil {
		return nil
	}
	return &workspace.Rules().Policy.Cost
}
