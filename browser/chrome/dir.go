package chrome

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// dirPrefix starts the name of every folder that this package makes, and of all that it sweeps up.
const dirPrefix = "chrome-"

// NewDir makes a folder for one browser under base, which holds those of one home.
func NewDir(base string) (string, error) {
	if err := os.MkdirAll(base, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(base, dirPrefix)
}

// Sweep removes the folders that NewDir made under base, and first ends any
// browser that still runs on one. It is for a core that has just taken the home's
// lock, before it starts a browser of its own.
func Sweep(base string) error {
	entries, err := os.ReadDir(base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), dirPrefix) {
			dir := filepath.Join(base, entry.Name())
			endStrays(located(dir))
			err = errors.Join(err, remove(dir))
		}
	}
	return err
}

// reachable returns the folder that the program is to write in. A snap cannot
// reach hidden folders, which is where a home lies. So it gets one in its own
// part of the person's files, and dir becomes a link by which Sweep finds that.
func reachable(dir, program string) (string, error) {
	snap := snapName(program)
	if snap == "" {
		return located(dir), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	outside, err := NewDir(filepath.Join(home, "snap", snap, "common", "gatehouse"))
	if err != nil {
		return "", err
	}
	if err := errors.Join(os.Remove(dir), os.Symlink(outside, dir)); err != nil {
		return "", errors.Join(err, os.Remove(outside))
	}
	return located(dir), nil
}

// located gives a folder one spelling, by which its browser's processes are known.
func located(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return resolve(dir)
}

// remove removes a browser's folder, and what that browser keeps elsewhere.
func remove(dir string) error {
	actual := located(dir)
	// On macOS, Chrome's socket is in the system's temporary folder, whatever TMPDIR says.
	if socket, err := os.Readlink(filepath.Join(profileIn(actual), "SingletonSocket")); err == nil && filepath.IsAbs(socket) {
		for _, name := range []string{"SingletonSocket", "SingletonCookie", ""} {
			_ = os.Remove(filepath.Join(filepath.Dir(socket), name))
		}
	}
	if strings.HasPrefix(filepath.Base(actual), dirPrefix) {
		if err := removeAll(actual); err != nil {
			return err
		}
	}
	return removeAll(dir)
}

// removeAll persists, since a dying process may hold a file or write a last one.
func removeAll(dir string) (err error) {
	for pause := time.Millisecond; pause < 2*time.Second; pause *= 2 {
		if err = os.RemoveAll(dir); err == nil {
			break
		}
		time.Sleep(pause)
	}
	return err
}
