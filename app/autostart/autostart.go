// Package autostart makes the tray app start when the person logs in.
package autostart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/app/home"
	"gatehouse/vault"
)

// Flag tells the tray app that the system started it, not the person.
const Flag = "--login"

// Entry is what the system is to start. Each home has its own.
type Entry struct {
	name    string
	program string
	env     []string // NAME=VALUE
}

// For returns the entry that starts this program as it runs now.
func For(h home.Home) (Entry, error) {
	program, err := os.Executable()
	if err != nil {
		return Entry{}, fmt.Errorf("find this program: %w", err)
	}
	// An AppImage's contents are somewhere else at each start.
	if image, dir := os.Getenv("APPIMAGE"), os.Getenv("APPDIR"); image != "" && dir != "" && strings.HasPrefix(program, dir) {
		program = image
	}
	e := Entry{name: "gatehouse", program: program}
	if h.ID != "" {
		e.name += "-" + h.ID
		e.env = append(e.env, home.Variable+"="+h.Config)
	}
	if key := os.Getenv(vault.KeyFileVariable); key != "" {
		if key, err = filepath.Abs(key); err != nil {
			return Entry{}, fmt.Errorf("find the key file: %w", err)
		}
		e.env = append(e.env, vault.KeyFileVariable+"="+key)
	}
	return e, nil
}

// Set adds the entry to the person's login, or removes it.
func (e Entry) Set(on bool) error {
	if !on {
		return e.remove()
	}
	if all := e.program + strings.Join(e.env, ""); !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) {
		return errors.New("the path of Gatehouse, its home or its key file has a character that a login entry cannot hold; rename that folder")
	}
	if err := home.CheckProgram(e.program); err != nil {
		return err
	}
	return e.add()
}
