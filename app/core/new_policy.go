package core

import (
	"gatehouse/app/newpolicy"
	"gatehouse/policies/templates"
)

// NewPolicy makes a policy from a template for the person's own click, and asks nothing.
func (c *Core) NewPolicy(t templates.Template, o templates.Options) error {
	return newpolicy.Create(c.Home(), t, o, c.EditPolicy)
}
