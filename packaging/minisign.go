package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"gatehouse/internal/signature"
)

const (
	minisignKeyVariable      = "DIST_MINISIGN_KEY"
	minisignPasswordVariable = "DIST_MINISIGN_PASSWORD"
)

// A signer makes a minisign signature.
type signer func(message io.Reader, trustedComment string) ([]byte, error)

func (r *release) signsChecksums() bool { return r.sign != nil }

// readSigner returns nil if no key is named.
func readSigner() (signer, error) {
	path, err := keyFile(minisignKeyVariable)
	if path == "" {
		return nil, err
	}
	key, err := signature.ReadPrivateKey(path, func() (string, error) {
		if password := os.Getenv(minisignPasswordVariable); password != "" {
			return password, nil
		}
		return "", errors.New("it has a password: put that in " + minisignPasswordVariable)
	})
	if err != nil {
		return nil, fmt.Errorf("the key that %s names cannot be used: %w", minisignKeyVariable, err)
	}
	return func(message io.Reader, comment string) ([]byte, error) { return signature.Sign(key, message, comment) }, nil
}

// keyFile returns the path in a variable, or "" if it is not set. An error never repeats
// the value, which may be the key itself, pasted there by mistake.
func keyFile(variable string) (string, error) {
	path := os.Getenv(variable)
	if path == "" {
		return "", nil
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s must be the path of a key's file, but there is no such file", variable)
	}
	return path, nil
}
