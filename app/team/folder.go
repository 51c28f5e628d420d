package team

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"gatehouse/internal/signature"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

// folder is what the admin's folder says.
type folder struct {
	key       string
	address   string // of the policy; if empty, it is in local
	minSerial int64
	maxAge    time.Duration // zero is no limit
	local     signed
}

// hasTeam is true in doubt. A file of any name counts, so that a misspelt one is noticed.
func (p Place) hasTeam() bool {
	if p.err != nil || p.Folder == "" {
		return p.err != nil
	}
	if _, err := os.Lstat(p.Folder); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	entries, err := os.ReadDir(p.Folder)
	return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") })
}

// Paths lists all that Read looks at, so that a caller can tell by their stats that nothing has changed.
func (s *Source) Paths() []string {
	p := s.place
	if !p.hasTeam() {
		return []string{p.Folder}
	}
	paths := []string{p.Folder, p.path(KeyFile), p.path(SourceFile), p.path(PolicyFile), p.path(PolicyFile + signature.Extension)}
	for _, dir := range p.memories() {
		paths = append(paths, filepath.Join(dir, memoryFile))
	}
	return paths
}

func (p Place) readFolder() (f folder, err error) {
	if p.err != nil {
		return f, p.err
	}
	key, err := p.readFile(KeyFile, signature.MaxSize)
	if err != nil {
		return f, err
	}
	if p.has(SourceFile) {
		source, err := p.readFile(SourceFile, signature.MaxSize)
		if err != nil {
			return f, err
		}
		if f, err = parseSource(source); err != nil {
			return f, fmt.Errorf("%s: %w; an admin must correct it", p.path(SourceFile), err)
		}
	}
	f.key = string(key)
	if f.address != "" {
		if p.has(PolicyFile) {
			err = fmt.Errorf("%s has both %s and a url in %s; an admin must remove one of them", p.Folder, PolicyFile, SourceFile)
		}
		return f, err
	}
	if f.local.Policy, err = p.readFile(PolicyFile, policies.MaxFileSize); err == nil {
		f.local.Signature, err = p.readFile(PolicyFile+signature.Extension, signature.MaxSize)
	}
	return f, err
}

func (p Place) path(name string) string { return filepath.Join(p.Folder, name) }

func (p Place) has(name string) bool {
	_, err := os.Lstat(p.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (p Place) readFile(name string, limit int64) ([]byte, error) {
	data, err := textfile.Read(p.path(name), limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is missing; an admin must put it there, or empty that folder if there is no team", p.path(name))
	case err != nil:
		return nil, fmt.Errorf("%w; an admin must make it a file that every user can read", err)
	}
	return data, p.guarded(p.path(name))
}

// guarded checks a file and the folders that hold it, and those that hold a link's target.
func (p Place) guarded(path string) error {
	if err := p.adminOnly(p.Folder, false); err != nil {
		return err
	}
	system, err := filepath.EvalSymlinks(filepath.Dir(p.Folder))
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for above := false; err == nil && path != system && path != filepath.Dir(path); path, above = filepath.Dir(path), true {
		err = p.adminOnly(path, above)
	}
	return err
}

func parseSource(data []byte) (f folder, err error) {
	if data, err = textfile.Decode(data); err != nil {
		return f, err
	}
	var keys struct {
		Version   *int   `toml:"version"`
		URL       string `toml:"url"`
		MinSerial int64  `toml:"min_serial"`
		MaxAge    string `toml:"max_age"`
	}
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&keys); err != nil {
		return f, fmt.Errorf("%w (its keys are url, min_serial and max_age)", err)
	}
	switch u, err := url.Parse(keys.URL); {
	case keys.Version != nil && *keys.Version != 1:
		return f, errors.New("this Gatehouse reads only version = 1")
	case keys.URL != "" && (err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(keys.URL, "?#")):
		return f, errors.New("url must be an https:// address with no password, query or fragment")
	case keys.MinSerial < 0:
		return f, errors.New("min_serial cannot be negative")
	}
	f = folder{address: keys.URL, minSerial: keys.MinSerial}
	if keys.MaxAge != "" {
		if f.maxAge, err = time.ParseDuration(keys.MaxAge); err != nil || f.maxAge < time.Minute || f.address == "" {
			return folder{}, errors.New(`max_age goes with a url, and is a minute or more, such as "72h"`)
		}
	}
	return f, nil
}
