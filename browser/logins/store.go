// Package logins keeps the logins that the person has chosen to save: the cookies
// and storage of some sites, under a name, encrypted with a key in the vault.
//
// After a hand-over, Store.Save takes one from the browser. For each login that a
// policy names, Store.Load reads it and Login.Apply puts it into a fresh browser.
// ErrNotFound, like any other failure to load, leaves that browser signed out.
package logins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"filippo.io/age"

	"gatehouse/internal/atomicfile"
	"gatehouse/vault"
)

const (
	formatVersion = 1
	maxSize       = 16 << 20
	// The prefix keeps a name such as "con" from being a device on Windows.
	filePrefix, fileSuffix = "login-", ".age"
)

// ErrNotFound means that no login has that name.
var ErrNotFound = errors.New("no such login is saved")

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`) })

// CheckName makes sure that a name is the same file on every system, and can
// stand in [logins.NAME] as it is.
func CheckName(name string) error {
	if !namePattern().MatchString(name) {
		return fmt.Errorf("%.80q cannot name a login: use up to 64 of a-z, 0-9, '-' and '_', starting with a letter or digit", name)
	}
	return nil
}

// Store is a home's saved logins. Each has a key of its own, so that forgetting
// one also spoils the copies of its file.
type Store struct {
	dir   string
	vault *vault.Vault
	last  glanced
}

// writing orders this process's changes, so that a file never meets another's key.
var writing sync.Mutex

// Open returns the store in a folder, which is made when it is first needed.
func Open(dir string, v *vault.Vault) *Store { return &Store{dir: dir, vault: v} }

// Listed is what may be shown of a login.
type Listed struct {
	Name    string    `json:"name"`
	Sites   []string  `json:"sites"`
	Saved   time.Time `json:"saved,omitzero"`
	Problem string    `json:"problem,omitempty"` // why it cannot be read
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, filePrefix+name+fileSuffix) }

func keyName(name string) string { return "login/" + name }

// List returns every login, by name.
func (s *Store) List(ctx context.Context) ([]Listed, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the saved logins: %w", err)
	}
	var list []Listed
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), filePrefix), fileSuffix)
		if CheckName(name) != nil || filepath.Base(s.path(name)) != entry.Name() {
			continue
		}
		var login *Login
		// One unlock prompt that went unanswered is enough.
		if !errors.Is(err, vault.ErrLocked) {
			login, err = s.Load(ctx, name)
		}
		if err != nil {
			list = append(list, Listed{Name: name, Sites: []string{}, Problem: err.Error()})
		} else {
			list = append(list, Listed{Name: name, Sites: login.Sites, Saved: login.kept.Saved})
		}
	}
	return list, nil
}

// Load reads a login, or fails with ErrNotFound.
func (s *Store) Load(ctx context.Context, name string) (*Login, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	file, err := os.Open(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, name)
	} else if err != nil {
		return nil, fmt.Errorf("read the login %s: %w", name, err)
	}
	defer file.Close()
	key, err := s.key(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("get the key of the login %s: %w", name, err)
	}
	var k kept
	clear, err := age.Decrypt(file, key)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(clear, maxSize)).Decode(&k)
	}
	switch {
	case k.Version > formatVersion:
		return nil, fmt.Errorf("the login %s was saved by a newer Gatehouse: update this one", name)
	case err != nil || k.Version != formatVersion:
		// The cause is left out, since a parser's error may quote what it read.
		return nil, fmt.Errorf("the login %s is damaged: sign in again and keep it anew, or run `gatehouse logins forget %[1]s`", name)
	}
	return &Login{Sites: k.Sites, kept: k}, nil
}

// Forget removes a login and its key, or fails with ErrNotFound.
func (s *Store) Forget(ctx context.Context, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	writing.Lock()
	defer writing.Unlock()
	if err := os.Remove(s.path(name)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s", ErrNotFound, name)
	} else if err != nil {
		return fmt.Errorf("forget the login %s: %w", name, err)
	}
	if err := s.vault.Delete(ctx, keyName(name)); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return fmt.Errorf("the login %s is forgotten, but its key could not be removed: %w", name, err)
	}
	return nil
}

func (s *Store) key(ctx context.Context, name string) (*age.X25519Identity, error) {
	text, err := s.vault.Get(ctx, keyName(name))
	if err != nil {
		return nil, err
	}
	return age.ParseX25519Identity(string(text))
}

// write replaces a login. If it fails, the old one stays.
func (s *Store) write(ctx context.Context, name string, k kept) error {
	clear, err := json.Marshal(k)
	if err != nil {
		return err
	}
	if len(clear) > maxSize {
		return fmt.Errorf("its cookies and storage are over the limit of %d MiB", maxSize>>20)
	}
	writing.Lock()
	defer writing.Unlock()
	key, err := s.key(ctx, name)
	if errors.Is(err, vault.ErrNotFound) {
		if key, err = age.GenerateX25519Identity(); err == nil {
			err = s.vault.Set(ctx, keyName(name), []byte(key.String()))
		}
	}
	if err != nil {
		return err
	}
	var sealed bytes.Buffer
	writer, err := age.Encrypt(&sealed, key.Recipient())
	if err != nil {
		return err
	}
	_, err = writer.Write(clear)
	if err := errors.Join(err, writer.Close(), os.MkdirAll(s.dir, 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(s.path(name), sealed.Bytes())
}
