// Package home knows where Gatehouse keeps its files.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/adrg/xdg"
)

// Variable is the environment variable that moves everything under one folder.
const Variable = "GATEHOUSE_HOME"

// Home is one set of settings, policies, skills, records and keychain items.
type Home struct {
	Config string // what a person edits
	Data   string // what Gatehouse records
	// ID tells this home's keychain items and socket from those of others. It
	// is empty for the default home.
	ID string
}

// Find returns the home that the environment names, or the default one.
func Find() (Home, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return At(dir)
	}
	return Home{
		Config: filepath.Join(xdg.ConfigHome, "gatehouse"),
		Data:   filepath.Join(xdg.DataHome, "gatehouse"),
	}, nil
}

// At returns the home that has everything under dir.
func At(dir string) (Home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Home{}, fmt.Errorf("locate the home %q: %w", dir, err)
	}
	dir = resolve(dir)
	sum := sha256.Sum256([]byte(dir))
	return Home{Config: dir, Data: dir, ID: hex.EncodeToString(sum[:8])}, nil
}

// resolve follows the links in as much of path as exists, so that a home has
// one ID however it is spelt, both before and after it is made.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}

// Create makes the home's folders, readable by their owner alone.
func (h Home) Create() error {
	for _, dir := range []string{h.Config, h.Data, h.Policies(), h.Services()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("make Gatehouse's home: %w", err)
		}
	}
	for _, dir := range []string{h.Config, h.Data} {
		if err := Restrict(dir); err != nil {
			return fmt.Errorf("make Gatehouse's home private: %w", err)
		}
	}
	return nil
}

// Settings is the settings file.
func (h Home) Settings() string { return filepath.Join(h.Config, "gatehouse.toml") }

// Policies is the folder of policy files.
func (h Home) Policies() string { return filepath.Join(h.Config, "policies") }

// Policy is the file of the named policy. The name must have passed CheckName.
func (h Home) Policy(name string) string { return filepath.Join(h.Policies(), name+".toml") }

// Services is the folder of the person's own service files.
func (h Home) Services() string { return filepath.Join(h.Config, "services") }

// Service is the file of the named service. The name must have passed CheckName.
func (h Home) Service(name string) string { return filepath.Join(h.Services(), name+".toml") }

// Skills is the folder of a workspace's saved skills.
func (h Home) Skills(workspace string) string { return filepath.Join(h.Config, "skills", workspace) }

// Database is the journal's and the ledger's SQLite file.
func (h Home) Database() string { return filepath.Join(h.Data, "gatehouse.db") }

// Secrets is the folder of encrypted secrets, on a machine with no keychain.
func (h Home) Secrets() string { return filepath.Join(h.Data, "secrets") }

// Tasks is the folder in which each task's downloads and output are kept, by its ID.
func (h Home) Tasks() string { return filepath.Join(h.Data, "tasks") }

// Profiles is the folder of the running browsers' temporary profiles.
func (h Home) Profiles() string { return filepath.Join(h.Data, "profiles") }

// Logins is the folder of saved logins, which are encrypted.
func (h Home) Logins() string { return filepath.Join(h.Data, "logins") }

// StopMarker is the file whose presence means that everything is stopped.
func (h Home) StopMarker() string { return filepath.Join(h.Data, "stopped") }

// Run is the folder of the running core's lock and socket. MCP clients strip
// the XDG variables, so for the default home it rests on the person's home
// folder alone.
func (h Home) Run() string {
	person, err := os.UserHomeDir()
	if h.ID != "" || err != nil || runtime.GOOS == "windows" {
		return h.Data
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(person, "Library", "Application Support", "gatehouse")
	}
	return filepath.Join(person, ".local", "state", "gatehouse")
}

// Lock is the file that the running core holds locked.
func (h Home) Lock() string { return filepath.Join(h.Run(), "core.lock") }

// CreateRun makes the Run folder, open to its owner alone.
func (h Home) CreateRun() error {
	err := os.MkdirAll(h.Run(), 0o700)
	if err == nil {
		err = Restrict(h.Run())
	}
	if err != nil {
		return fmt.Errorf("make the folder for Gatehouse's socket: %w", err)
	}
	return nil
}
