package core

import (
	"gatehouse/app/config"
	"gatehouse/policies"
)

// Policies lists, in order, the names that have a policy file.
func (c *Core) Policies() []string { return config.Workspaces(c.options.Home) }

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
