package stats

import (
	"context"
	"database/sql"
	"time"

	"gatehouse/app/budget"
	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// Meters returns what is spent under this machine's caps, from the database and the files alone.
// It calls unknown for each policy that cannot be loaded, whose rows then have no cap.
func Meters(ctx context.Context, h home.Home, db *sql.DB, global policies.Money, unknown func(policy string, err error)) ([]budget.Row, error) {
	survey := budget.Survey{Workspaces: config.Workspaces(h), Global: global, Team: config.LoadTeam(h).Ceiling}
	survey.Caps = func(name string) *policies.Cost {
		rules, err := config.LoadRules(h, name)
		if err != nil {
			unknown(name, err)
			return nil
		}
		return &rules.Policy.Cost
	}
	tasks, err := journal.Tasks(ctx, db)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		if task.Ended.IsZero() {
			survey.Open = append(survey.Open, guard.Payer{Task: task.ID, Workspace: task.Workspace})
		}
	}
	ledger := budget.NewLedger(db, time.Now)
	if survey.Recent, err = ledger.Recent(); err != nil {
		return nil, err
	}
	return ledger.Rows(survey)
}
