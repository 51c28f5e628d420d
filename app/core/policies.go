package core

import "gatehouse/app/config"

// Policies lists, in order, the names that have a policy file.
func (c *Core) Policies() []string { return config.Workspaces(c.options.Home) }
