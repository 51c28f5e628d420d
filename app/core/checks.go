package core

import (
	"context"

	"gatehouse/app/clients"
	"gatehouse/app/doctor"
)

// Clients returns what adds this Gatehouse to MCP clients.
func (c *Core) Clients() clients.Setup { return clients.For(c.Home(), c.options.Worker) }

// Checks makes the doctor's checks.
func (c *Core) Checks(ctx context.Context) []doctor.Check {
	return doctor.Run(ctx, doctor.Options{Setup: c.Clients(), Vault: c.secrets})
}
