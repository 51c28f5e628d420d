package core

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"gatehouse/app/clients"
	"gatehouse/app/config"
	"gatehouse/app/home"
)

// The files in the home whose presence is all that they say.
const (
	welcomedMarker = "welcomed"
	demoMarker     = "demo-seen"
)

// FirstSteps says which of the welcome's steps are done.
type FirstSteps struct{ Demo, Account, Agent bool }

// Done reports whether all are.
func (s FirstSteps) Done() bool { return s.Demo && s.Account && s.Agent }

// WelcomeDue reports whether the person has yet to finish or dismiss the welcome.
func (c *Core) WelcomeDue() bool { return !c.hasMarker(welcomedMarker) }

// DismissWelcome keeps the welcome from coming up at the next start.
func (c *Core) DismissWelcome() error { return SkipWelcome(c.Home()) }

// SkipWelcome is DismissWelcome for a home that has no core yet.
func SkipWelcome(h home.Home) error { return setMarker(h, welcomedMarker) }

// SawDemo notes that the demo has been played to its end.
func (c *Core) SawDemo() error { return setMarker(c.Home(), demoMarker) }

// FirstSteps looks at what has been done. Once all is, the welcome is no longer due.
func (c *Core) FirstSteps(ctx context.Context) (FirstSteps, error) {
	steps := FirstSteps{
		Demo: c.hasMarker(demoMarker), Account: c.hasAccount(ctx),
		Agent: slices.ContainsFunc(c.Clients().List(), func(s clients.Status) bool { return s.State == clients.Added }),
	}
	if steps.Done() && c.WelcomeDue() {
		return steps, c.DismissWelcome()
	}
	return steps, nil
}

// hasAccount asks only about the services that a policy names, so that a first start raises no keychain prompt.
func (c *Core) hasAccount(ctx context.Context) bool {
	for _, workspace := range config.Workspaces(c.Home()) {
		rules, err := config.LoadRules(c.Home(), workspace)
		if err != nil {
			continue
		}
		for service := range rules.Policy.Services {
			if connected, err := c.accounts.Connected(ctx, service); connected || err != nil {
				return connected
			}
		}
	}
	return false
}

func (c *Core) hasMarker(name string) bool {
	_, err := os.Stat(filepath.Join(c.Home().Data, name))
	return err == nil
}

func setMarker(h home.Home, name string) error {
	return os.WriteFile(filepath.Join(h.Data, name), nil, 0o600)
}
