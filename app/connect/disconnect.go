package connect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/vault"
	"gatehouse/vault/oauth"
)

// Removal is what became of one account.
type Removal struct {
	Service string
	vault.Removal
}

// Failed reports whether a login that could have been revoked was not.
func (r Removal) Failed() bool {
	return r.NotRevoked != nil && !errors.Is(r.NotRevoked, oauth.ErrCannotRevoke)
}

// String says what was done, and what is left for the person to do.
func (r Removal) String() string {
	switch {
	case !r.Found:
		return r.Service + " was not connected."
	case r.Revoked:
		return fmt.Sprintf("Disconnected %s, and revoked its login at the provider.", r.Service)
	case r.HadKey:
		return fmt.Sprintf("Disconnected %s. Gatehouse cannot revoke a key: it works until you revoke it at the service.", r.Service)
	case r.Failed():
		return fmt.Sprintf("Disconnected %s, but could not revoke it: %v. Revoke its access in your account's settings at the service.",
			r.Service, r.NotRevoked)
	}
	return fmt.Sprintf("Disconnected %s. Gatehouse cannot revoke it, since %v: revoke its access in your account's settings at the service.",
		r.Service, r.NotRevoked)
}

// Disconnect revokes an account where that can be done, and removes it. Its
// service's file may be gone.
func (a *Accounts) Disconnect(ctx context.Context, name string) (Removal, error) {
	removal, err := a.stored.Disconnect(ctx, name)
	switch {
	case err != nil:
		err = fmt.Errorf("%s is still stored: %w", name, err)
	case removal.Found:
		err = a.announce(ctx, "disconnect", change{Service: name, Revoked: removal.Revoked})
	case a.record == nil:
		err = control.CredentialChanged(ctx, a.home, name)
	}
	return Removal{name, removal}, err
}

// DisconnectAll disconnects every account, going on past failures, and reports
// each as it goes.
func (a *Accounts) DisconnectAll(ctx context.Context, report func(Removal)) error {
	names, listing := a.stored.EverConnected()
	services, _ := config.LoadServices(a.home) // an account whose file is broken is among names
	names = slices.AppendSeq(names, maps.Keys(services))
	slices.Sort(names)
	failures := []error{listing}
	for _, name := range slices.Compact(names) {
		removal, err := a.Disconnect(ctx, name)
		if removal.Found {
			report(removal)
		}
		if errors.Is(err, vault.ErrLocked) { // one unlock prompt that went unanswered is enough
			return errors.Join(append(failures, fmt.Errorf("not every account was revoked: %w", err))...)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
