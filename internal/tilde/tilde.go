// Package tilde reads paths that begin with ~, for the person's home folder.
package tilde

import (
	"os"
	"path/filepath"
	"strings"
)

// Begins reports whether path is ~, or something below it.
func Begins(path string) bool { return path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") }

// Expand replaces a leading ~ with the home folder. On an error it returns path as it was.
func Expand(path string) (string, error) {
	if !Begins(path) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path, err
	}
	return filepath.Join(home, path[1:]), nil
}
