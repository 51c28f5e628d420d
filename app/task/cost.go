package task

import (
	"cmp"
	"crypto/rand"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// purseOf keeps the name of a caller that reconnects, so that a restart of the core refills nothing.
func purseOf(options Options) string { return cmp.Or(options.Caller, rand.Text()) }

func (c *Connection) budget(task string) guard.Budget {
	m := c.manager
	return guard.Budget{
		Ledger:    m.Ledger,
		Payer:     guard.Payer{Task: task, Workspace: c.options.Policy, Allowance: c.purse},
		GlobalCap: func() policies.Money { return m.Config.Settings().GlobalCap },
	}
}

// enterInherited makes an empty entry for a task that starts with its
// connection's cost, so that `gatehouse cost` shows how near its cap it is.
func enterInherited(g *guard.Guard) {
	if g.Spent() > 0 {
		_, _, _ = g.Budget.Ledger.Reserve(g.Budget.Payer, guard.Caps{}, guard.Spend{}) // the cap holds without it
	}
}
