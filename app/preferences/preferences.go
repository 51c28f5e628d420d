// Package preferences shows settings as people read them, and reads them as people type them.
package preferences

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"gatehouse/app/contract"
	"gatehouse/browser/chrome"
	"gatehouse/internal/say"
	"gatehouse/internal/tilde"
	"gatehouse/policies"
)

// Field is a setting that is typed.
type Field struct {
	table, key string
	// Show spells the value in force, in a way that Read understands.
	Show func(*policies.Settings) string
	read func(typed string) (any, error)
}

// Read returns the change that a text asks for. An empty one asks for the default.
func (f Field) Read(typed string) (change policies.Setting, err error) {
	change = policies.Setting{Table: f.table, Key: f.key}
	if typed = strings.TrimSpace(typed); typed != "" {
		change.Value, err = f.read(typed)
	}
	return change, err
}

// The fields.
var (
	AskTimeout = Field{
		"ask", "timeout", func(s *policies.Settings) string { return contract.Duration(s.AskTimeout) },
		timeBetween(10*time.Second, 365*day, time.Minute),
	}
	Keep = Field{
		"journal", "keep", func(s *policies.Settings) string { return contract.Duration(s.JournalKeep) },
		timeBetween(time.Minute, 36500*day, day),
	}
	GlobalCap = Field{"cost", "global", func(s *policies.Settings) string { return s.GlobalCap.String() }, readMoney}
	Browser   = Field{"browser", "path", func(s *policies.Settings) string { return s.BrowserPath }, readBrowser}
	Proxy     = Field{"network", "proxy", func(s *policies.Settings) string { return s.Proxy }, readProxy}
)

// Theme is the change to "light", "dark" or, with "", the system's theme.
func Theme(name string) policies.Setting {
	change := policies.Setting{Table: "window", Key: "theme"}
	if name != "" {
		change.Value = name
	}
	return change
}

func readBrowser(typed string) (any, error) {
	path := strings.Trim(typed, `"'`) // as file managers copy a path
	path, _ = tilde.Expand(path)      // with no home it stays as it is, and is not found
	if bundle, found := strings.CutSuffix(strings.TrimRight(path, "/"), ".app"); found {
		path = filepath.Join(path, "Contents", "MacOS", filepath.Base(bundle))
	}
	if _, err := chrome.Find(path); err != nil || path == "" {
		return nil, errors.New(say.Text("Gatehouse cannot run a browser from there. Give the full path of Chrome, Chromium or Edge, or leave this empty."))
	}
	return path, nil
}

func readProxy(typed string) (any, error) {
	if !strings.Contains(typed, "://") {
		typed = "http://" + typed
	}
	if u, err := url.Parse(typed); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New(say.Text("Type an HTTP proxy's address, such as proxy.example.com:3128."))
	}
	return typed, nil
}
