// Package signature makes and checks signatures in the format of the minisign program.
package signature

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"aead.dev/minisign"

	"gatehouse/internal/textfile"
)

const (
	// Extension is what a signature's file adds to the name of the signed one.
	Extension = ".minisig"
	// MaxSize is the most bytes that a key's or a signature's file may have.
	MaxSize = 16 << 10

	maxComment = 4000 // minisign reads a longer one, but does not promise to
	untrusted  = "untrusted comment:"
)

// The reasons for which a signature is refused.
var (
	ErrDamaged  = errors.New("the signature is damaged, or is not a minisign signature")
	ErrLegacy   = errors.New("the signature is in minisign's legacy format; sign again with minisign 0.10 or later, without -l")
	ErrOtherKey = errors.New("signed with another key")
	ErrChanged  = errors.New("the file or its signature was changed after signing")
)

// Sign returns the content of a signature's file. The same key, message and
// comment always give the same bytes.
func Sign(key PrivateKey, message io.Reader, trustedComment string) ([]byte, error) {
	if strings.ContainsAny(trustedComment, "\r\n\x00") || len(trustedComment) > maxComment {
		return nil, fmt.Errorf("a signature's comment must be one line of at most %d bytes", maxComment)
	}
	reader := minisign.NewReader(message)
	if _, err := io.Copy(io.Discard, reader); err != nil {
		return nil, err
	}
	return reader.SignWithComments(key, trustedComment, "signature from minisign key "+formatID(key.ID())), nil
}

// Verify checks that key signed exactly this message, which it streams.
func Verify(key PublicKey, message io.Reader, signature []byte) error {
	_, err := VerifiedComment(key, message, signature)
	return err
}

// VerifiedComment is Verify, and also returns the trusted comment: the one that is signed too.
func VerifiedComment(key PublicKey, message io.Reader, signature []byte) (string, error) {
	text := clean(signature) + "\n"
	var parsed minisign.Signature
	// Base64 has spare bits. Writing it again shows a change in those too.
	if parsed.UnmarshalText([]byte(text)) != nil || parsed.String() != text {
		return "", ErrDamaged
	}
	// The format's name is not signed: were both taken, a file's signature would also hold for its hash.
	if parsed.Algorithm != minisign.HashEdDSA {
		return "", ErrLegacy
	}
	if parsed.KeyID != key.ID() {
		return "", fmt.Errorf("%w (%s, not %s)", ErrOtherKey, formatID(parsed.KeyID), ID(key))
	}
	reader := minisign.NewReader(message)
	if _, err := io.Copy(io.Discard, reader); err != nil {
		return "", err
	}
	if !reader.Verify(key, []byte(text)) {
		return "", ErrChanged
	}
	return parsed.TrustedComment, nil
}

// Naming returns a trusted comment that also says which file was signed, as minisign's own does.
func Naming(comment, path string) string { return comment + " file:" + filepath.Base(path) }

var fileField = regexp.MustCompile(`(?:^|\s)file:([^\t]+)`)

// NamedFile returns the name of the file that a trusted comment is for, or "" if it has none.
func NamedFile(comment string) string {
	if match := fileField.FindStringSubmatch(comment); match != nil {
		return match[1]
	}
	return ""
}

// clean undoes what an editor does to a key or a signature.
func clean(data []byte) string {
	text, err := textfile.Decode(data)
	if err != nil {
		text = data // minisign takes a comment in any code page
	}
	return strings.Trim(string(text), " \r\n")
}
