// Package vault keeps secrets in the OS keychain or under an age key, attaches
// them to a service's requests, and masks them in what comes back.
package vault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// KeyFileVariable is the environment variable that names an age key file.
const KeyFileVariable = "GATEHOUSE_KEY_FILE"

const (
	maxValue = 256 << 10
	maxName  = 300
)

// The failures that a caller may want to tell apart.
var (
	ErrNotFound   = errors.New("no such secret")
	ErrNoKeychain = errors.New("there is no OS keychain to keep secrets in")
	ErrLocked     = errors.New("the OS keychain is locked or does not answer")
)

// Config says where a home's secrets are.
type Config struct {
	HomeID  string // keeps this home's keychain items apart; empty for the default home
	Dir     string // for encrypted secrets, and the lock that orders updates
	KeyFile string // if set, it is used instead of the keychain
}

// backend is a place for secrets. Each update is all or nothing.
type backend interface {
	get(ctx context.Context, name string) ([]byte, error)
	set(ctx context.Context, name string, value []byte) error
	remove(ctx context.Context, name string) error
	describe() string
}

// Vault stores named secrets, never as plain text.
type Vault struct {
	dir     string
	backend backend
}

// Open chooses where secrets go. It touches neither the disk nor the keychain.
func Open(config Config) *Vault {
	if config.KeyFile != "" {
		return &Vault{config.Dir, &keyFile{dir: config.Dir, path: config.KeyFile}}
	}
	return &Vault{config.Dir, newKeychain(config)}
}

// Describe says where secrets go, in words that can follow "kept in".
func (v *Vault) Describe() string { return v.backend.describe() }

// UsesKeyFile reports whether secrets go to encrypted files, and not to the keychain.
func (v *Vault) UsesKeyFile() bool {
	_, uses := v.backend.(*keyFile)
	return uses
}

// Get returns a secret, or ErrNotFound.
func (v *Vault) Get(ctx context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	value, err := v.backend.get(ctx, name)
	if errors.Is(err, ErrNoKeychain) || errors.Is(err, ErrNotFound) {
		if _, statErr := os.Stat(secretPath(v.dir, name)); statErr == nil {
			if _, isKeychain := v.backend.(*keychain); isKeychain {
				return nil, fmt.Errorf("the secret is encrypted with a key file, but %s is not set for this process: "+
					"set it, also in the MCP client's configuration", KeyFileVariable)
			}
		}
	}
	return value, err
}

// Set stores a secret. If it fails or is interrupted, the old value stays.
func (v *Vault) Set(ctx context.Context, name string, value []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	if len(value) > maxValue {
		return fmt.Errorf("a secret of %d bytes is over the limit of %d KiB", len(value), maxValue>>10)
	}
	return v.backend.set(ctx, name, value)
}

// Delete removes a secret, or returns ErrNotFound.
func (v *Vault) Delete(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	err := v.backend.remove(ctx, name)
	if errors.Is(err, ErrNoKeychain) || errors.Is(err, ErrNotFound) {
		// An encrypted secret can be removed without its key.
		if os.Remove(secretPath(v.dir, name)) == nil {
			return nil
		}
	}
	return err
}

func checkName(name string) error {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '#' }) {
		return fmt.Errorf("%.80q cannot name a secret", name)
	}
	return nil
}
