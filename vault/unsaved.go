package vault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxSaveDelay is the longest wait between tries to store a rotated token. Each
// try may raise an unlock prompt.
const maxSaveDelay = 5 * time.Minute

// keepUnsaved holds on to a login whose rotated refresh token could not be
// stored, and tries until it is. The provider has voided the stored one.
func (a *Accounts) keepUnsaved(name string, fresh *account) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unsaved[name] = fresh
	a.working.Go(func() {
		for delay := time.Second; ; delay = min(2*delay, maxSaveDelay) {
			select {
			case <-a.closing:
				return
			case <-time.After(delay):
			}
			if a.unsavedOf(name) != fresh || a.save(name) == nil {
				return
			}
		}
	})
}

func (a *Accounts) unsavedOf(name string) *account {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.unsaved[name]
}

func (a *Accounts) save(name string) error {
	defer a.forgetIfSaved(name)
	return a.vault.holding(context.Background(), name, func() error {
		if _, err := a.settle(name); passing(err) {
			return err
		}
		return nil
	})
}

func (a *Accounts) forgetIfSaved(name string) {
	if a.unsavedOf(name) == nil {
		a.Forget(name)
	}
}

// settle returns the stored account, after storing an unsaved refresh of that
// same login. One that was removed or replaced stays so. The account is held.
func (a *Accounts) settle(name string) (*account, error) {
	stored, err := a.read(name)
	unsaved := a.unsavedOf(name)
	if unsaved == nil || passing(err) {
		return stored, err
	}
	if err == nil && unsaved.follows(stored) {
		if err := a.write(context.Background(), name, unsaved); err != nil {
			return nil, notSaved(err)
		}
		stored = unsaved
		a.clearDoubt(name)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.unsaved, name)
	return stored, err
}

func (a *account) follows(stored *account) bool {
	return stored.Login != nil && stored.Login.ID == a.Login.ID && stored.Login.Serial < a.Login.Serial
}

// Close waits for refreshes that are under way, and tries once more to store
// what could not be. Its error names the logins that are lost.
func (a *Accounts) Close() error {
	a.mu.Lock()
	if !a.closed {
		a.closed = true
		close(a.closing)
	}
	a.mu.Unlock()
	a.working.Wait()
	a.mu.Lock()
	names := slices.Sorted(maps.Keys(a.unsaved))
	a.mu.Unlock()
	var lost []error
	for _, name := range names {
		if err := a.save(name); err != nil {
			lost = append(lost, fmt.Errorf("%s may need `gatehouse connect %[1]s`: %w", name, err))
		}
	}
	return errors.Join(lost...)
}
