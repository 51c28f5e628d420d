//go:build !windows

package autostart

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"gatehouse/internal/atomicfile"
)

// switchedOff is how a desktop's own settings turn an entry off.
var switchedOff = regexp.MustCompile(`(?m)^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)`)

// On reports whether the system will start the entry.
func (e Entry) On() bool {
	path, _, err := e.file()
	if err != nil {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && !switchedOff.Match(data)
}

func (e Entry) file() (path, content string, err error) {
	if runtime.GOOS == "darwin" {
		dir, err := os.UserHomeDir()
		return filepath.Join(dir, "Library", "LaunchAgents", e.label()+".plist"), e.launchAgent(), err
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "autostart", e.name+".desktop"), e.desktopFile(), err
}

func (e Entry) add() error {
	path, content, err := e.file()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, []byte(content))
}

func (e Entry) remove() error {
	path, _, err := e.file()
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
