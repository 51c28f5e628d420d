package vault

import (
	"context"
	"errors"
	"slices"

	"gatehouse/policies"
)

// Standing is what may be shown of an account.
type Standing struct {
	Stored bool
	// Usable is set unless the login has ended, or the service has changed so that its secrets no longer fit.
	Usable  bool
	OAuth   bool // it is a login, not a key or a plain token
	Scopes  []string
	Origins []string // to which its secrets go
}

// Standing looks at a service's account. It asks the keychain only once, even if that fails, until
// Forget: a screen that is drawn again must not raise another unlock prompt.
func (a *Accounts) Standing(ctx context.Context, service *policies.Service) (Standing, error) {
	stored, err := a.load(service.Name, func(*load) bool { return false }).wait(ctx)
	if errors.Is(err, ErrNotFound) {
		return Standing{}, nil
	} else if err != nil {
		return Standing{}, err
	}
	_, _, err = stored.fill(service)
	// Only the model's key can have no origins, and then it goes to any server.
	moved := len(stored.Origins) > 0 && slices.ContainsFunc(service.Origins, func(origin string) bool { return !slices.Contains(stored.Origins, origin) })
	standing := Standing{Stored: true, Usable: err == nil && !moved && stored.ended(service.Name) == nil, Origins: slices.Clone(stored.Origins)}
	if stored.Login != nil {
		standing.OAuth, standing.Scopes = true, slices.Clone(stored.Login.Scopes)
	}
	return standing, nil
}
