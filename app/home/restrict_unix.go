//go:build !windows

package home

import "os"

// Restrict closes a folder to everyone but its owner.
func Restrict(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, info.Mode().Perm()&^0o077)
}
