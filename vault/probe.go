package vault

import (
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
)

// Probe reports whether secrets can be read, and stores none. A locked keychain may prompt.
func (v *Vault) Probe(ctx context.Context) error {
	name := "probe"
	files, _ := os.ReadDir(v.dir) // with no folder there are no encrypted secrets
	for _, file := range files {
		if escaped, found := strings.CutSuffix(file.Name(), secretSuffix); found {
			name, _ = url.QueryUnescape(escaped) // Get refuses an empty name
		}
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
