package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gatehouse/policies"
)

// plan is what loading one version of a file would do. It is good only while the
// store's lock is held.
type plan struct {
	adds       []string
	workspaces []string
	// basis identifies the other files that give this one its meaning. A yes
	// does not outlast a change to them.
	basis []string
	apply func()
}

func (s *Store) planSettings(c content) (*plan, error) {
	settings, err := parseSettings(c)
	if err != nil {
		return nil, err
	}
	return &plan{
		adds:  policies.SettingsWidenings(s.approvedSettings, settings),
		apply: func() { s.approvedSettings = settings },
	}, nil
}

func (w *Workspace) plan(c content) (*plan, error) {
	policy, err := parsePolicy(c)
	if err != nil {
		return nil, err
	}
	before := w.approved
	emptied := before != nil && c.blank()
	if emptied {
		keepRestrictions(policy, before.Policy)
	}
	rules := w.store.rulesFor(policy, w.store.services)
	p := &plan{workspaces: []string{w.name}, apply: func() { w.approved = rules }}
	for _, name := range slices.Sorted(maps.Keys(policy.Services)) {
		f := w.store.serviceFiles[name]
		switch {
		case f == nil:
		case f.inForce != nil:
			p.basis = append(p.basis, f.inForce.hash())
		case f.problem != nil && !names(before, name):
			return nil, f.problem
		}
	}
	if err := errors.Join(rules.Test()...); err != nil {
		return nil, err
	}
	if before != nil && !emptied {
		p.adds = policies.Widenings(before, rules)
	}
	return p, nil
}

// rulesFor leaves out the built-in services while the person's cannot be listed,
// since one of theirs may stand in the place of one.
func (s *Store) rulesFor(policy *policies.Policy, own map[string]*policies.Service) *policies.Rules {
	if s.servicesUnlisted {
		return policies.NewRules(policy, own)
	}
	return withBuiltIns(policy, own)
}

// keepRestrictions gives an empty policy the limits and refusals of the one before
// it. An emptied file applies with no question, so it must not bring back defaults
// that are wider than what the person had set.
func keepRestrictions(empty, before *policies.Policy) {
	empty.Limits, empty.Cost, empty.Tools, empty.Downloads = before.Limits, before.Cost, before.Tools, before.Downloads
	empty.Browser.Evaluate = min(empty.Browser.Evaluate, before.Browser.Evaluate)
	empty.Browser.Uploads = min(empty.Browser.Uploads, before.Browser.Uploads)
	empty.Files.ExportTo, empty.Files.NamesExportTo = before.Files.ExportTo, before.Files.NamesExportTo
	empty.Files.Export = min(empty.Files.Export, before.Files.Export)
}

func names(rules *policies.Rules, service string) bool {
	if rules == nil {
		return false
	}
	_, named := rules.Policy.Services[service]
	return named
}

func (s *Store) planService(name string, c content) (*plan, error) {
	services, err := s.servicesWith(name, c)
	if err != nil {
		return nil, err
	}
	p, next := &plan{}, map[*Workspace]*policies.Rules{}
	for _, workspace := range slices.Sorted(maps.Keys(s.workspaces)) {
		w := s.workspaces[workspace]
		before := w.approved
		if before == nil {
			continue
		}
		next[w] = s.rulesFor(before.Policy, services)
		// No test keeps a service alive once the person has taken it away.
		if err := errors.Join(next[w].Test()...); err != nil && !c.blank() && len(before.Test()) == 0 {
			return nil, fmt.Errorf("%s would fail a policy's test: %w", c.path, err)
		}
		if adds := policies.Widenings(before, next[w]); len(adds) > 0 {
			p.workspaces = append(p.workspaces, workspace)
			p.adds = append(p.adds, slices.DeleteFunc(adds, func(add string) bool { return slices.Contains(p.adds, add) })...)
		}
	}
	p.apply = func() {
		s.services = services
		for w, rules := range next {
			w.approved = rules
		}
	}
	return p, nil
}

// servicesWith is the services in force, with one file replaced.
func (s *Store) servicesWith(name string, c content) (map[string]*policies.Service, error) {
	contents := map[string]content{}
	for other, f := range s.serviceFiles {
		if f.inForce != nil {
			contents[other] = *f.inForce
		}
	}
	contents[name] = c
	set := parseServices(contents)
	if err := set.broken[name]; err != nil {
		return nil, err
	}
	for _, other := range slices.Sorted(maps.Keys(set.broken)) {
		if s.services[other] != nil && !c.blank() {
			return nil, fmt.Errorf("%s breaks a service that extends it: %w", c.path, set.broken[other])
		}
	}
	return set.good, nil
}
