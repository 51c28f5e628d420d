package vault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	holdSuffix  = ".account-lock"
	lockTimeout = 40 * time.Second
)

// fileFor is the path of the file of one kind that a name has in the vault's folder.
func fileFor(dir, name, suffix string) string {
	return filepath.Join(dir, url.QueryEscape(name)+suffix)
}

// namesWith lists the names that have a file of one kind.
func (v *Vault) namesWith(suffix string) (names []string, err error) {
	entries, err := os.ReadDir(v.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		escaped, has := strings.CutSuffix(entry.Name(), suffix)
		if name, err := url.QueryUnescape(escaped); has && err == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// EverConnected returns the names that may have an account, even if their
// service's file is gone. A keychain cannot be listed, so it goes by lock files.
func (a *Accounts) EverConnected() ([]string, error) { return a.vault.namesWith(holdSuffix) }

// holding keeps all of a home's processes from changing an account meanwhile.
func (v *Vault) holding(ctx context.Context, name string, work func() error) error {
	return locking(ctx, fileFor(v.dir, name, holdSuffix), work)
}

// exclusively orders the updates of all of a home's processes.
func exclusively(ctx context.Context, dir string, update func() error) error {
	return locking(ctx, filepath.Join(dir, "lock"), update)
}

func locking(ctx context.Context, path string, update func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("make the folder for secrets: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another Gatehouse process to finish storing a secret: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return update()
}
