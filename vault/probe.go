package vault

import (
	"context"
	"errors"
	"os"
)

// Probe reports whether secrets can be read, and stores none. A locked keychain may prompt.
func (v *Vault) Probe(ctx context.Context) error {
	name := "probe"
	if encrypted, _ := v.namesWith(secretSuffix); len(encrypted) > 0 { // only a real one shows that the key fits
		name = encrypted[len(encrypted)-1]
	}
	if _, err := v.Get(ctx, name); !errors.Is(err, ErrNotFound) {
		return err
	}
	if k, ok := v.backend.(*keyFile); ok {
		if _, err := k.keys(); !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
