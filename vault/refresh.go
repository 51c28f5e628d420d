package vault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault/oauth"
)

const (
	// refreshWait is how long a request whose token is still good waits for the next one.
	refreshWait = 3 * time.Second
	// A server that refuses every token causes at most maxForced refreshes in any forcedWindow.
	maxForced    = 3
	forcedWindow = time.Minute
)

// current returns a service's account, with its token refreshed if that is due.
func (a *Accounts) current(ctx context.Context, name string) (*account, error) {
	l := a.load(name, credentialStale)
	old, err := l.wait(ctx)
	if err != nil {
		return nil, err
	}
	if !old.renewable() || !old.Login.Token.IsDue() {
		return old, old.ended(name)
	}
	next := a.refresh(name, l, false)
	if !old.Login.Token.Expired() {
		brief, cancel := context.WithDeadline(ctx, next.started.Add(refreshWait))
		defer cancel()
		_, _ = next.wait(brief) // the outcome is looked at below
		if (!next.finished() || passing(next.err)) && !old.Login.Token.Expired() {
			return old, nil
		}
	}
	fresh, err := next.wait(ctx)
	if err != nil {
		return nil, err
	}
	return fresh, fresh.ended(name)
}

func passing(err error) bool { return err != nil && !errors.Is(err, ErrNotFound) }

// Renew is for a request whose credential headers were rejected with a 401. It
// reports whether Credential now gives another token, and refreshes for that
// unless another call has. A key is never renewed.
func (a *Accounts) Renew(ctx context.Context, service *policies.Service, rejected http.Header) bool {
	l := a.load(service.Name, credentialStale)
	account, err := l.wait(ctx)
	if err != nil || account.Login == nil {
		return false
	}
	refused := rejected.Get("Authorization")
	if account.authorization() == refused && account.renewable() {
		next := a.refresh(service.Name, l, true)
		if next == nil {
			return false
		}
		if account, err = next.wait(ctx); err != nil {
			return false
		}
	}
	return account.authorization() != refused && account.ended(service.Name) == nil
}

// refresh returns the load that follows l, and starts it unless it is under way
// or has just failed. It outlives the caller: a refresh left half-way would lose
// a rotated token. One that a 401 forces may be refused, and is then nil.
func (a *Accounts) refresh(name string, l *load, forced bool) *load {
	a.mu.Lock()
	defer a.mu.Unlock()
	if next := l.next; next != nil && (!next.finished() || next.err == nil || !credentialStale(next)) {
		return next
	}
	if forced {
		recent := slices.DeleteFunc(a.forced[name], func(at time.Time) bool { return time.Since(at) > forcedWindow })
		if a.forced[name] = recent; len(recent) >= maxForced {
			return nil
		}
		a.forced[name] = append(recent, time.Now())
	}
	next := &load{started: time.Now(), done: make(chan struct{})}
	l.next = next
	if a.closed {
		next.err, next.ended = fault.New(fault.Stopped, "Gatehouse is shutting down"), time.Now()
		close(next.done)
		return next
	}
	a.working.Go(func() {
		defer close(next.done)
		next.err = a.vault.holding(context.Background(), name, func() (err error) {
			next.account, err = a.refreshStored(name, l.account)
			return err
		})
		next.ended = time.Now()
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.loads[name] == l && !passing(next.err) {
			a.loads[name] = next
		}
	})
	return next
}

// refreshStored goes by what is stored, which another process may have
// refreshed, replaced or removed since seen was read. The account is held.
func (a *Accounts) refreshStored(name string, seen *account) (*account, error) {
	old, err := a.settle(name)
	if err != nil {
		return nil, err
	}
	if !old.renewable() || old.authorization() != seen.authorization() && !old.Login.Token.IsDue() {
		return old, nil
	}
	if err := a.prepareRefresh(name, old); err != nil {
		return nil, err
	}
	token, err := a.nextToken(old)
	switch cause := oauth.CauseOf(err); {
	case err == nil:
	case cause == oauth.BadGrant && old.Type == policies.AuthOAuth:
		// The record stays, so that connecting again can reuse its client.
		ended := old.withLogin(func(l *login) { l.Ended = err.Error() })
		_ = a.write(context.Background(), name, ended) // or else the next process asks the provider once more
		a.clearDoubt(name)
		return ended, nil
	case cause != oauth.Passing:
		return nil, reconnect(name, "its OAuth client is not accepted: "+err.Error())
	default:
		if oauth.Unanswered(err) {
			a.repeatSoon(name, time.Second)
		}
		return nil, fault.New(fault.Network, "the token of %s could not be refreshed: %v. Its login is kept; try again later", name, err)
	}
	fresh := old.withLogin(func(l *login) {
		l.Serial, l.Earlier, l.Steady, l.Token = l.Serial+1, l.Token.Access, token.Refresh == l.Token.Refresh, token
	})
	if err := a.write(context.Background(), name, fresh); err != nil && !fresh.Login.Steady {
		a.keepUnsaved(name, fresh)
		return nil, notSaved(err)
	}
	a.clearDoubt(name)
	return fresh, nil
}

func (a *Accounts) nextToken(old *account) (oauth.Token, error) {
	client := a.client(old.Login, old.Secrets)
	if old.Type == policies.AuthClientCredentials {
		return client.OwnToken(context.Background())
	}
	return client.Refresh(context.Background(), old.Login.Token.Refresh)
}

func notSaved(err error) error {
	return fmt.Errorf("its refreshed login is held in memory, and is not used until it can be stored: %w", err)
}
