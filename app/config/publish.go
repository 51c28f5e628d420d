package config

import "gatehouse/policies"

// Edited returns a channel that is closed when what is in force may next have changed.
// Take it before reading the rules.
func (s *Store) Edited() <-chan struct{} { return *s.edited.Load() }

// publish puts in force what is approved, less whatever an edit that lacks a yes takes away,
// under the team policy.
func (s *Store) publish() {
	settings := s.approvedSettings
	if held := s.settingsFile.held; held != nil {
		if edit, err := parseSettings(*held); err == nil {
			settings = settings.NarrowedBy(edit)
		}
	}
	over := ceiling(s.Team())
	s.settings.Store(over.overSettings(settings))
	for _, w := range s.workspaces {
		if w.approved != nil {
			w.rules.Store(over.overRules(w.narrowed()))
		}
	}
	if last := s.edited.Swap(new(make(chan struct{}))); last != nil {
		close(*last)
	}
}

func (w *Workspace) narrowed() *policies.Rules {
	policy, services, held := w.approved.Policy, w.store.services, false
	if w.file.held != nil {
		if edit, err := parsePolicy(*w.file.held); err == nil {
			policy, held = edit, true
		}
	}
	contents, servicesHeld := map[string]content{}, false
	for name, f := range w.store.serviceFiles {
		if f.held != nil {
			contents[name], servicesHeld = *f.held, true
		} else if f.inForce != nil {
			contents[name] = *f.inForce
		}
	}
	if servicesHeld {
		services = parseServices(contents).good
	} else if !held {
		return w.approved
	}
	return w.approved.NarrowedBy(w.store.rulesFor(policy, services))
}
