package core

import (
	"errors"
	"fmt"

	"gatehouse/app/config"
	"gatehouse/policies"
)

// Policies lists, in order, the names that have a policy file.
func (c *Core) Policies() []string { return config.Workspaces(c.options.Home) }

// BrokenPolicies says what is wrong with each policy on disk that an agent could not use. It puts none in force.
func (c *Core) BrokenPolicies() (broken []error) {
	for _, name := range c.Policies() {
		rules, err := config.LoadRules(c.Home(), name)
		if err == nil {
			err = errors.Join(rules.Test()...)
		}
		if err != nil {
			broken = append(broken, fmt.Errorf("the policy %s cannot be used until it is mended: %w", name, err))
		}
	}
	return broken
}

// PolicyStanding returns a policy's rules in force, which are nil until a version
// has loaded, and how its file stands to them.
func (c *Core) PolicyStanding(name string) (*policies.Rules, config.Standing, error) {
	return c.files.PolicyStanding(name)
}

// SettingsStanding is PolicyStanding for the settings.
func (c *Core) SettingsStanding() (*policies.Settings, config.Standing) {
	return c.files.SettingsStanding()
}

// AskAgain puts the refused edit of a file to the person once more.
func (c *Core) AskAgain(path string) { c.files.AskAgain(path) }

// CreateSettings makes sure that there is a settings file to open.
func (c *Core) CreateSettings() error { return c.files.CreateSettings() }

// RestoreDefaultPolicy writes the policy of a first start, unless the default workspace has one.
func (c *Core) RestoreDefaultPolicy() error {
	return c.EditPolicy(config.DefaultWorkspace, func(source []byte) ([]byte, error) {
		if len(source) > 0 {
			return source, nil
		}
		return policies.DefaultPolicyFile(), nil
	})
}
