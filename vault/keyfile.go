package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"gatehouse/internal/atomicfile"
	"gatehouse/internal/textfile"
)

const (
	secretSuffix = ".age"
	maxKeyFile   = 64 << 10
)

// keyFile keeps each secret in a file of its own, encrypted with an age key.
type keyFile struct{ dir, path string }

func secretPath(dir, name string) string { return fileFor(dir, name, secretSuffix) }

// fileHeader gives the format's version, and ties a value to its name so that
// renaming a file cannot hand one service's key to another.
func fileHeader(name string) []byte { return []byte("gatehouse secret 1\n" + name + "\n") }

func (k *keyFile) describe() string {
	return fmt.Sprintf("%s, encrypted with the key file %s", k.dir, k.path)
}

func (k *keyFile) get(_ context.Context, name string) ([]byte, error) {
	path := secretPath(k.dir, name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	keys, err := k.keys()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, k.lostKey()
	} else if err != nil {
		return nil, err
	}
	plain, err := k.decrypt(path, keys)
	if err != nil {
		return nil, err
	}
	header := fileHeader(name)
	value, ok := bytes.CutPrefix(plain, header)
	if !ok && bytes.EqualFold(plain[:min(len(plain), len(header))], header) {
		return nil, errOtherCase
	} else if !ok {
		return nil, fmt.Errorf("%s was renamed, or written by a newer version of Gatehouse: update, or connect again", path)
	}
	return value, nil
}

func (k *keyFile) set(ctx context.Context, name string, value []byte) error {
	return exclusively(ctx, k.dir, func() error {
		recipient, err := k.recipient()
		if err != nil {
			return err
		}
		var sealed bytes.Buffer
		writer, err := age.Encrypt(&sealed, recipient)
		if err != nil {
			return err
		}
		_, err = writer.Write(append(fileHeader(name), value...))
		if err := errors.Join(err, writer.Close()); err != nil {
			return err
		}
		return atomicfile.Write(secretPath(k.dir, name), sealed.Bytes())
	})
}

func (k *keyFile) remove(_ context.Context, name string) error {
	err := os.Remove(secretPath(k.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	return err
}

var errOtherKey = errors.New("was encrypted with another key")

func (k *keyFile) decrypt(path string, keys []age.Identity) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	reader, err := age.Decrypt(file, keys...)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, fmt.Errorf("%s %w than %s: point %s at that key, or remove the file and connect again",
			path, errOtherKey, k.path, KeyFileVariable)
	}
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(reader, 2*maxValue))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: connect again", path)
	}
	return plain, nil
}

// keys reads the key file. An empty one, as mktemp leaves, counts as missing.
func (k *keyFile) keys() ([]age.Identity, error) {
	text, err := textfile.Read(k.path, maxKeyFile)
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return nil, fmt.Errorf("read the key file that %s names: %w", KeyFileVariable, err)
	}
	if len(text) == 0 {
		return nil, fs.ErrNotExist
	}
	keys, err := age.ParseIdentities(bytes.NewReader(text))
	if err != nil {
		// The parser's error may quote the file.
		return nil, fmt.Errorf("%s is not an age key: point %s at one, or at a new path to have one made", k.path, KeyFileVariable)
	}
	return keys, nil
}

// recipient is the key to encrypt with. A home's secrets all have the same one.
func (k *keyFile) recipient() (age.Recipient, error) {
	entries, err := os.ReadDir(k.dir)
	if err != nil {
		return nil, err
	}
	keys, keyErr := k.keys()
	missing := errors.Is(keyErr, fs.ErrNotExist)
	if keyErr != nil && !missing {
		return nil, keyErr
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), secretSuffix) {
			continue
		}
		if missing {
			return nil, k.lostKey()
		}
		if _, err := k.decrypt(filepath.Join(k.dir, entry.Name()), keys); errors.Is(err, errOtherKey) {
			return nil, err
		}
	}
	if missing {
		return k.makeKey()
	}
	switch key := keys[0].(type) {
	case *age.X25519Identity:
		return key.Recipient(), nil
	case *age.HybridIdentity:
		return key.Recipient(), nil
	}
	return nil, fmt.Errorf("%s holds a kind of key that Gatehouse cannot encrypt with: make one with age-keygen", k.path)
}

func (k *keyFile) makeKey() (age.Recipient, error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("# Gatehouse's secrets cannot be read without this key.\n# public key: %s\n%s\n", key.Recipient(), key)
	if err := appendPrivately(k.path, text); err != nil {
		return nil, fmt.Errorf("make the key file that %s names: %w", KeyFileVariable, err)
	}
	return key.Recipient(), nil
}

// appendPrivately never replaces: if two homes make one key file at once, it
// ends up with both keys, and either decrypts.
func appendPrivately(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err = os.Chmod(path, 0o600); err == nil {
		_, err = file.WriteString(text)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func (k *keyFile) lostKey() error {
	return fmt.Errorf("the key file %s is missing, and the secrets in %s were encrypted with it: "+
		"restore it, or remove that folder and connect again", k.path, k.dir)
}
