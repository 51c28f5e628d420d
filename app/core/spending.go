package core

import "gatehouse/sandbox/guard"

// SpentToday returns the meter of the global cap, for the UTC day.
func (c *Core) SpentToday() (guard.Meter, error) {
	meters, err := c.ledger.Read(guard.Payer{}, guard.Caps{Global: c.Settings().GlobalCap})
	return meters.Global, err
}
