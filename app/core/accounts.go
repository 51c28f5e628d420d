package core

import (
	"context"

	"gatehouse/app/connect"
)

// Accounts connects and disconnects the core's own accounts.
func (c *Core) Accounts() *connect.Accounts {
	return connect.InCore(c.Home(), c.secrets, c.accounts, c.journal.Note, c.options.Notice)
}

// DisconnectAll disconnects every account, going on past failures, and says what became of each.
func (c *Core) DisconnectAll(ctx context.Context) (removals []connect.Removal, err error) {
	err = c.Accounts().DisconnectAll(ctx, func(removal connect.Removal) { removals = append(removals, removal) })
	return removals, err
}
