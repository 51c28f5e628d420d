package signature

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"aead.dev/minisign"

	"gatehouse/internal/textfile"
)

// PublicKey checks signatures.
type PublicKey = minisign.PublicKey

// PrivateKey makes them.
type PrivateKey = minisign.PrivateKey

// The reasons for which a key is refused.
var (
	ErrNotPublicKey  = errors.New("not a minisign public key; give the .pub file, or its line that starts with RW")
	ErrPrivateKey    = errors.New("this is a private key, which must stay secret; give the public key (the .pub file) instead")
	ErrNotPrivateKey = errors.New("not a minisign private key; give the .key file that `minisign -G` made")
	ErrPassword      = errors.New("the password is wrong, or the key is damaged")
)

const privateKeyBytes = 158

// ID is a key's number as minisign shows it. It tells keys apart, and proves nothing.
func ID(key PublicKey) string { return formatID(key.ID()) }

func formatID(id uint64) string { return fmt.Sprintf("%016X", id) }

// ReadPublicKey takes a public key as its text, or as the path of its file.
// Text comes first, so that a file named like a key cannot stand in for it.
func ReadPublicKey(textOrPath string) (PublicKey, error) {
	key, err := ParsePublicKey([]byte(textOrPath))
	if err == nil || errors.Is(err, ErrPrivateKey) {
		return key, err
	}
	data, err := textfile.Read(textOrPath, MaxSize)
	if _, unread := errors.AsType[*fs.PathError](err); unread && looksLikeKey(textOrPath) {
		// It is not repeated, for it may be most of a private key.
		return PublicKey{}, errors.New("the key is cut short or mistyped; copy all 56 characters of the public key, or give its .pub file")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return PublicKey{}, fmt.Errorf("%s: %w; give the public key's .pub file, or its line that starts with RW", textOrPath, fs.ErrNotExist)
	}
	if err != nil {
		return PublicKey{}, err
	}
	if key, err = ParsePublicKey(data); err != nil {
		return PublicKey{}, fmt.Errorf("%s: %w", textOrPath, err)
	}
	return key, nil
}

func looksLikeKey(text string) bool {
	line := keyLine([]byte(text))
	return strings.HasPrefix(line, "RW") && len(line) > 20 && !strings.Contains(line, ".")
}

// ParsePublicKey reads the content of a public key's file, with or without its comment.
func ParsePublicKey(data []byte) (PublicKey, error) {
	line := keyLine(data)
	var key PublicKey
	if key.UnmarshalText([]byte(line)) == nil {
		return key, nil
	}
	if isPrivate(line) {
		return PublicKey{}, ErrPrivateKey
	}
	return PublicKey{}, ErrNotPublicKey
}

// ReadPrivateKey reads a private key's file. It calls askPassword, which may be
// nil, only if the key is encrypted.
func ReadPrivateKey(path string, askPassword func() (string, error)) (PrivateKey, error) {
	data, err := textfile.Read(path, MaxSize)
	if _, unread := errors.AsType[*fs.PathError](err); unread && looksLikeKey(path) {
		return PrivateKey{}, errors.New("give the path of the private key's file, not the key itself")
	}
	if err != nil {
		return PrivateKey{}, err
	}
	line := []byte(keyLine(data))
	var key PrivateKey
	if key.UnmarshalText(line) == nil {
		return key, nil
	}
	if !isPrivate(string(line)) || !minisign.IsEncrypted(line) {
		return PrivateKey{}, fmt.Errorf("%s: %w", path, ErrNotPrivateKey)
	}
	if askPassword == nil {
		return PrivateKey{}, fmt.Errorf("%s: the key is encrypted, and no password was given", path)
	}
	password, err := askPassword()
	if err != nil {
		return PrivateKey{}, err
	}
	if key, err = minisign.DecryptKey(password, line); err != nil {
		return PrivateKey{}, fmt.Errorf("%s: %w", path, ErrPassword)
	}
	return key, nil
}

// Public returns the public half of a private key.
func Public(key PrivateKey) PublicKey {
	public, _ := key.Public().(PublicKey)
	return public
}

// Generate makes a key pair, and returns the contents of its two files. With an
// empty password the private key is not encrypted. With any other, making and
// reading it each take minisign's 1 GiB of memory and a few seconds.
func Generate(password string) (public, private []byte, err error) {
	publicKey, privateKey, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if password == "" {
		private, err = privateKey.MarshalText()
	} else {
		private, err = minisign.EncryptKey(password, privateKey)
	}
	if err != nil {
		return nil, nil, err
	}
	public = fmt.Appendf(nil, "%s minisign public key %s\n%s\n", untrusted, ID(publicKey), publicKey)
	return public, append(private, '\n'), nil
}

// keyLine returns a key's file without its comment and the space around it.
func keyLine(data []byte) string {
	text := clean(data)
	if strings.HasPrefix(text, untrusted) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

func isPrivate(line string) bool {
	raw, err := base64.StdEncoding.DecodeString(line)
	return err == nil && len(raw) == privateKeyBytes
}
