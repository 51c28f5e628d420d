package fleet

import (
	"context"
	"errors"

	"gatehouse/app/budget"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

// Today returns the fleet's meter for the database's UTC day, and then a row for each
// member who has spent, dearest first. With no ledger it returns nothing.
func (l *Ledger) Today(ctx context.Context) (rows []budget.Row, err error) {
	settings := l.settings()
	if settings.Ledger == "" {
		return nil, nil
	}
	d, err := l.database(settings)
	if err != nil {
		return nil, err
	}
	err = d.use(ctx, func(ctx context.Context) error {
		found, err := d.query(ctx, 3, `SELECT cap, member, spent FROM gatehouse.today()`)
		if err == nil {
			rows, err = rowsOf(found, settings.FleetCap)
		}
		return err
	})
	return rows, err
}

// Today is Ledger.Today for a process that has no ledger open.
func Today(ctx context.Context, settings *policies.Settings, secrets *vault.Vault) ([]budget.Row, error) {
	ledger := NewLedger(nil, func() *policies.Settings { return settings }, vault.NewAccounts(secrets))
	defer ledger.Close()
	return ledger.Today(ctx)
}

func rowsOf(found [][][]byte, ownCap *policies.Money) ([]budget.Row, error) {
	var limit policies.Money
	rows := []budget.Row{{Meter: guard.FleetCap, Cap: &limit}}
	for _, fields := range found {
		row := budget.Row{Meter: budget.MemberMeter, Member: string(fields[1])}
		if errors.Join(scan(fields[0], &limit), scan(fields[2], &row.Spent)) != nil {
			return nil, errReply
		}
		if rows[0].Spent += row.Spent; row.Member != "" {
			rows = append(rows, row)
		}
	}
	if ownCap != nil {
		limit = min(limit, *ownCap)
	}
	return rows, nil
}
