// Package doctor checks what Gatehouse needs of a machine and a home, and says how to
// mend what is wrong. It changes nothing but the team policy's cache.
package doctor

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gatehouse/app/clients"
	"gatehouse/internal/say"
	"gatehouse/vault"
)

// Status is how a check came out.
type Status string

// The statuses. With a warning Gatehouse works, but not all of it.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one finding, and a row of `doctor --json`.
type Check struct {
	Name   string `json:"check"`
	Title  string `json:"-"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Options say what is checked.
type Options struct {
	clients.Setup
	Vault *vault.Vault
	// Patience is how long a check may take; by default, 30 seconds.
	Patience time.Duration
}

type examination struct {
	name, title string
	run         func(context.Context, Options) []Check
	// late is what it comes to if it does not finish.
	late Status
}

// Run makes every check, side by side, and returns within the Patience.
func Run(ctx context.Context, options Options) []Check {
	return run(ctx, options, []examination{
		{"keychain", say.Text("Keychain"), checkKeychain, Failed},
		{"browser", say.Text("Browser"), checkBrowser, Warning},
		{"confinement", say.Text("Confinement of scripts"), checkConfinement, Failed},
		{"tray", say.Text("Tray icon"), checkTray, Warning},
		{"policies", say.Text("Policies"), checkPolicies, Failed},
		{"services", say.Text("Services"), checkServices, Failed},
		{"settings", say.Text("Settings"), checkSettings, Failed},
		{"team", say.Text("The team's signed policy"), checkTeam, Failed},
		{"ledger", say.Text("Fleet ledger"), checkLedger, Warning},
		{"database", say.Text("Database"), checkDatabase, Warning},
		{"clients", say.Text("Agents"), checkClients, Warning},
	})
}

func run(ctx context.Context, options Options, all []examination) []Check {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(options.Patience, 30*time.Second))
	defer cancel()
	found := make([][]Check, len(all))
	var group sync.WaitGroup
	for i, e := range all {
		group.Go(func() { found[i] = e.within(ctx, options) })
	}
	group.Wait()
	return slices.Concat(found...)
}

// within leaves behind a check that hangs, as one on a keychain or a network drive can.
func (e examination) within(ctx context.Context, options Options) (checks []Check) {
	done := make(chan []Check, 1)
	go func() { done <- e.run(ctx, options) }()
	select {
	case checks = <-done:
	case <-ctx.Done():
	}
	if checks == nil || ctx.Err() != nil && checks[0].Status != OK {
		checks = found(e.late, say.Text("The check did not finish in time."), say.Text("Answer any password prompt that is open, and check again."))
	}
	for i := range checks {
		checks[i].Name, checks[i].Title = e.name, e.title
	}
	return checks
}

func found(status Status, detail, fix string) []Check {
	return []Check{{Status: status, Detail: detail, Fix: fix}}
}

func fine(detail string) []Check { return found(OK, detail, "") }

// Passed reports whether no check failed.
func Passed(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed })
}
