package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"gatehouse/app/home"
	"gatehouse/policies"
)

// Standing says how a file on disk stands to its version in force.
type Standing struct {
	Path    string
	InForce bool    // some version is
	Faults  []Fault // why the one on disk cannot be loaded
	// Waiting and Refused are the paths of files whose edits lack a yes: this one's, or its services'.
	Waiting, Refused []string
}

// Fault is one thing that is wrong with a file. It may have only a Message.
type Fault struct {
	policies.FileError
	Source string // the line that it is in; only in a Standing
}

// Faults takes a joined error apart.
func Faults(err error) (faults []Fault) {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			faults = append(faults, Faults(part)...)
		}
		return faults
	}
	if fault, ok := errors.AsType[*policies.FileError](err); ok {
		return []Fault{{FileError: *fault}}
	}
	return []Fault{{FileError: policies.FileError{Message: err.Error()}}}
}

// SettingsStanding returns the settings in force, and how their file stands.
func (s *Store) SettingsStanding() (*policies.Settings, Standing) {
	s.mu.Lock()
	defer s.unlock()
	s.refresh()
	return s.Settings(), s.standing(s.settingsFile)
}

// PolicyStanding returns a policy's rules in force, or nil if no version has loaded, and
// how its file stands. From then on the policy is in use, and its edits are followed.
func (s *Store) PolicyStanding(name string) (*policies.Rules, Standing, error) {
	if err := home.CheckName("policy", name); err != nil {
		return nil, Standing{}, err
	}
	s.mu.Lock()
	defer s.unlock()
	if s.ctx.Err() != nil {
		return nil, Standing{}, errClosed
	}
	w := s.refreshed(name)
	return w.Rules(), s.standing(w.files()...), nil
}

// AskAgain puts a refused edit to the person once more.
func (s *Store) AskAgain(path string) {
	s.mu.Lock()
	defer s.unlock()
	for _, f := range s.files() {
		if f.path == path {
			f.refused = false
		}
	}
	s.judgeAll()
	s.options.Changed()
}

// standing is that of the first file, which rests on the others.
func (s *Store) standing(files ...*file) Standing {
	standing := Standing{Path: files[0].path, InForce: files[0].inForce != nil}
	for _, f := range files {
		switch {
		case f.refused:
			standing.Refused = append(standing.Refused, f.path)
		case errors.Is(f.problem, ErrWaiting):
			standing.Waiting = append(standing.Waiting, f.path)
		default:
			standing.Faults = append(standing.Faults, Faults(f.problem)...)
		}
	}
	lines := map[string][]string{}
	for i, fault := range standing.Faults {
		if lines[fault.File] == nil {
			lines[fault.File] = s.linesOnDisk(fault.File)
		}
		if all := lines[fault.File]; fault.Line >= 1 && fault.Line <= len(all) {
			standing.Faults[i].Source = all[fault.Line-1]
		}
	}
	return standing
}

func (s *Store) linesOnDisk(path string) []string {
	for _, f := range s.files() {
		if f.path == path {
			return strings.Split(f.onDisk.text(), "\n")
		}
	}
	return nil
}

// files lists the policy's file, and then those of the services that it names.
func (w *Workspace) files() []*file {
	files := []*file{w.file}
	if rules := w.Rules(); rules != nil {
		for _, name := range slices.Sorted(maps.Keys(rules.Policy.Services)) {
			if f := w.store.serviceFiles[name]; f != nil {
				files = append(files, f)
			}
		}
	}
	return files
}
