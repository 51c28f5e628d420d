package core

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"gatehouse/app/home"
	"gatehouse/internal/say"
	"gatehouse/vault"
)

// GuestKey is the key file of a guest's secrets, which never go to the keychain.
func GuestKey(h home.Home) string { return filepath.Join(h.Data, "age.key") }

// GuestVault returns the vault of a guest's home.
func GuestVault(h home.Home) *vault.Vault {
	return vault.Open(vault.Config{HomeID: h.ID, Dir: h.Secrets(), KeyFile: GuestKey(h)})
}

// guests are the visits in progress.
type guests struct {
	mu     sync.Mutex
	closed bool
	ends   map[*context.CancelFunc]struct{}
	active sync.WaitGroup
}

// Visit runs something that starts a core of its own in this process, with these options and
// a temporary home. Stop everything ends its context. So does Close, which then waits for it.
func (c *Core) Visit(ctx context.Context, visit func(context.Context, Options) error) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	if c.Status().Stopped || !c.guests.admit(&end) {
		return errors.New(say.Text("Everything is stopped. Resume first."))
	}
	defer c.guests.leave(&end)
	go func() {
		c.waitFor(ctx, func() bool { return c.Status().Stopped })
		end()
	}()
	return visit(ctx, Options{Worker: c.options.Worker, Approver: true, guest: true})
}

func (g *guests) admit(end *context.CancelFunc) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return false
	}
	if g.ends == nil {
		g.ends = map[*context.CancelFunc]struct{}{}
	}
	g.ends[end] = struct{}{}
	g.active.Add(1)
	return true
}

func (g *guests) leave(end *context.CancelFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.ends, end)
	g.active.Done()
}

func (g *guests) close() {
	g.mu.Lock()
	g.closed = true
	for end := range g.ends {
		(*end)()
	}
	g.mu.Unlock()
	g.active.Wait()
}
