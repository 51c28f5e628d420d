package config

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"gatehouse/app/home"
	"gatehouse/policies"
)

var errClosed = errors.New("no policy can be loaded or changed while Gatehouse shuts down")

// Workspace is one policy, as it is in force.
type Workspace struct {
	store *Store
	name  string
	file  *file
	rules atomic.Pointer[policies.Rules] // nil until a version has loaded
	// approved is the rules, but for the narrowing of an edit that lacks a yes. The store's lock guards it.
	approved *policies.Rules
}

// Workspace returns the named workspace. Its first good version loads with no question,
// and until it has one this is an error. A workspace with no file allows nothing.
//
// It takes in any edit to the policy, the services or the settings that was saved before the
// call. If there is none, that costs a stat for each file. If there is, it waits for the save to
// settle (half a second for a file that was emptied or removed), but never for the person.
func (s *Store) Workspace(name string) (*Workspace, error) {
	if err := home.CheckName("policy", name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.unlock()
	if s.ctx.Err() != nil {
		return nil, errClosed
	}
	w := s.refreshed(name)
	if w.Rules() == nil {
		return nil, w.file.problem
	}
	return w, nil
}

func (s *Store) refreshed(name string) *Workspace {
	w := s.workspaces[name]
	if w == nil {
		return s.follow(name)
	}
	s.refresh(w.file)
	return w
}

func (s *Store) follow(name string) *Workspace {
	if s.serviceFiles == nil {
		s.loadServices()
	} else {
		s.refresh()
	}
	w := &Workspace{store: s, name: name}
	w.file = &file{locate: func() string { return locate(s.home.Policy(name)) }, plan: w.plan}
	w.file.onDisk = w.file.read()
	s.workspaces[name] = w
	s.judgeAll()
	select {
	case s.rewatch <- struct{}{}:
	default:
	}
	return w
}

// Rules returns the rules in force. It takes no lock.
func (w *Workspace) Rules() *policies.Rules { return w.rules.Load() }

// Problem says why the policy on disk, or a service that it names, is not the
// one in force. It is nil if they all are.
func (w *Workspace) Problem() error {
	w.store.mu.Lock()
	defer w.store.unlock()
	var problems []error
	for _, f := range w.files() {
		problems = append(problems, f.problem)
	}
	return errors.Join(problems...)
}

// Allow writes a rule that the person has approved into the policy file, and puts
// it in force with no second question. Service "" is the network. An edit on disk
// that waits or was refused gets the rule too, and stays out of force. On an
// error, such as a broken file, nothing has changed.
func (w *Workspace) Allow(service, pattern string) error {
	table := []string{"network"}
	if service != "" {
		table = []string{"services", service}
	}
	return w.amend(table, func(source []byte) ([]byte, error) { return policies.AddAllow(source, service, pattern) })
}

// Share is Allow for entries of the `share_with` of one of the policy's tables.
func (w *Workspace) Share(table, destinations []string) error {
	return w.amend(table, func(source []byte) (_ []byte, err error) {
		for _, destination := range destinations {
			if source, err = policies.AddShareWithIn(source, table, destination); err != nil {
				break
			}
		}
		return source, err
	})
}

// amend adds to a table that must still be there: the person may have taken it away since the question.
func (w *Workspace) amend(table []string, edit func([]byte) ([]byte, error)) error {
	return w.Edit(func(source []byte) ([]byte, error) {
		if w.file.inForce.blank() {
			return nil, errors.New("it is empty or missing, so no rule was added; write a policy there first")
		}
		if !policies.Holds(source, table) {
			return nil, fmt.Errorf("it no longer has [%s], so no rule was added", strings.Join(table, "."))
		}
		return edit(source)
	})
}
