package vault

import (
	"context"
	"errors"

	"gatehouse/vault/oauth"
)

// Removal says what became of a disconnected account.
type Removal struct {
	Found   bool
	HadKey  bool // it was a key or a plain token, which only the person can revoke
	Revoked bool
	// NotRevoked is why a login was not revoked: oauth.ErrCannotRevoke, or a failure.
	NotRevoked error
}

// Disconnect revokes a service's login where that can be done, and removes its
// secrets whether or not it could. They are still masked.
func (a *Accounts) Disconnect(ctx context.Context, name string) (removal Removal, err error) {
	defer a.Forget(name)
	err = a.vault.holding(ctx, name, func() error {
		stored, err := a.read(name)
		if unsaved := a.unsavedOf(name); err == nil && unsaved != nil && unsaved.follows(stored) {
			stored = unsaved
		}
		switch {
		case errors.Is(err, errOtherCase):
			return err
		case errors.Is(err, ErrLocked):
			return err // removing it unread would leave no way to revoke it
		case err != nil:
			removal.NotRevoked = err
		case stored.Login == nil:
			removal.HadKey = true
		default:
			removal.NotRevoked = a.revoke(ctx, stored)
			removal.Revoked = removal.NotRevoked == nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return a.vault.Delete(ctx, accountName(name))
	})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoKeychain) {
		return Removal{}, nil
	}
	removal.Found = err == nil
	return removal, err
}

func (a *Accounts) revoke(ctx context.Context, stored *account) error {
	err := a.client(stored.Login, stored.Secrets).Revoke(ctx, stored.Login.Token)
	if stored.Login.Ended != "" || oauth.CauseOf(err) == oauth.BadGrant {
		return nil // the provider has said that it is void
	}
	return err
}
