package vault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"gatehouse/policies"
)

// A refresh is in doubt from just before it is sent until its outcome is stored: the provider may
// have rotated the token. Many take the old one for a short while yet, so a refresh that was cut
// off is made again at once, and does not wait for an agent to need it. An empty file marks it.
const (
	doubtSuffix = ".refreshing"
	// maxRepeats tries, at waits that double, span half a minute.
	maxRepeats = 5
)

func (a *Accounts) doubtPath(name string) string { return fileFor(a.vault.dir, name, doubtSuffix) }

func (a *Accounts) inDoubt(name string) bool {
	_, err := os.Stat(a.doubtPath(name))
	return err == nil
}

// clearDoubt may fail, at the cost of one more refresh.
func (a *Accounts) clearDoubt(name string) { _ = os.Remove(a.doubtPath(name)) }

// prepareRefresh keeps a refresh token from being spent while its successor
// could not be stored, as on a full disk. The account is held.
func (a *Accounts) prepareRefresh(name string, old *account) error {
	if old.Type != policies.AuthOAuth || old.Login.Steady {
		return nil
	}
	if err := a.write(context.Background(), name, old); err != nil {
		return fmt.Errorf("its token is not refreshed while a new one could not be stored, and its login is kept: %w", err)
	}
	_ = os.WriteFile(a.doubtPath(name), nil, 0o600) // without it, the repeat waits for the next request
	return nil
}

// FinishRefreshes makes again, in the background, the refreshes that a crash cut off.
func (a *Accounts) FinishRefreshes() {
	names, _ := a.vault.namesWith(doubtSuffix) // without them, each repeat waits for a request
	for _, name := range names {
		a.repeatSoon(name, 0)
	}
}

// repeatSoon refreshes an account that is in doubt, after a first wait.
func (a *Accounts) repeatSoon(name string, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed || a.repeats[name] {
		return
	}
	a.repeats[name] = true
	a.working.Go(func() {
		a.keepRepeating(name, wait)
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.repeats, name)
	})
}

func (a *Accounts) keepRepeating(name string, wait time.Duration) {
	for range maxRepeats {
		select {
		case <-a.closing:
			return
		case <-time.After(wait):
		}
		// Each try at a locked keychain may raise a prompt.
		if err := a.repeat(name); err == nil || errors.Is(err, ErrLocked) {
			return
		}
		wait = max(2*wait, time.Second)
	}
}

func (a *Accounts) repeat(name string) error {
	return a.vault.holding(context.Background(), name, func() error {
		if !a.inDoubt(name) {
			return nil
		}
		stored, err := a.settle(name)
		if err == nil && a.inDoubt(name) {
			_, err = a.refreshStored(name, stored)
		}
		if passing(err) {
			return err
		}
		a.clearDoubt(name)
		a.Forget(name)
		return nil
	})
}
