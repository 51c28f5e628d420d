// Package config loads a home's policy, service and settings files: once, for a
// command, or live, for the core.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/app/home"
	"gatehouse/policies"
)

// LoadSettings reads the settings, which are the defaults if there is no file,
// and puts them under the team policy.
func LoadSettings(h home.Home) (*policies.Settings, error) {
	own, err := parseSettings(read(h.Settings()))
	if err != nil {
		return nil, err
	}
	return ceiling(LoadTeam(h)).overSettings(own), nil
}

// LoadServices returns every service: the person's, and the built-in ones whose
// names they have not taken. It returns the good ones even if others are broken,
// along with an error for those.
func LoadServices(h home.Home) (map[string]*policies.Service, error) {
	contents, err := readServices(h)
	set := parseServices(contents)
	faults := []error{err}
	for _, name := range slices.Sorted(maps.Keys(set.broken)) {
		faults = append(faults, set.broken[name])
	}
	for _, name := range policies.BuiltInNames() {
		if err == nil && set.broken[name] == nil {
			addBuiltIn(set.good, name)
		}
	}
	return set.good, errors.Join(faults...)
}

// LoadRules reads a workspace's policy with the services that it names, and puts it
// under the team policy. A missing policy allows nothing. The policy's tests are not run.
func LoadRules(h home.Home, workspace string) (*policies.Rules, error) {
	if err := home.CheckName("policy", workspace); err != nil {
		return nil, err
	}
	policy, err := parsePolicy(read(locate(h.Policy(workspace))))
	if err != nil {
		return nil, err
	}
	contents, err := readServices(h)
	if err != nil && len(policy.Services) > 0 {
		return nil, err
	}
	set := parseServices(contents)
	for _, name := range slices.Sorted(maps.Keys(policy.Services)) {
		if err := set.broken[name]; err != nil {
			return nil, err
		}
	}
	return UnderTeam(h, withBuiltIns(policy, set.good)), nil
}

// withBuiltIns joins a policy to the person's services, and to those built-in
// ones that it names.
func withBuiltIns(policy *policies.Policy, own map[string]*policies.Service) *policies.Rules {
	services := map[string]*policies.Service{}
	maps.Copy(services, own)
	for name := range policy.Services {
		addBuiltIn(services, name)
	}
	for _, test := range policy.Tests {
		addBuiltIn(services, test.Service)
	}
	return policies.NewRules(policy, services)
}

// addBuiltIn gives way to the person's own service, which may be older than the built-in one.
func addBuiltIn(services map[string]*policies.Service, name string) {
	if services[name] != nil {
		return
	}
	if service := policies.BuiltIn(name); service != nil {
		services[name] = service
	}
}

// Workspaces lists, in order, the names that have a policy file.
func Workspaces(h home.Home) []string {
	paths, _ := list(h.Policies()) // a folder that cannot be read offers none
	maps.DeleteFunc(paths, func(name, _ string) bool { return home.CheckName("policy", name) != nil })
	return slices.Sorted(maps.Keys(paths))
}

func readServices(h home.Home) (map[string]content, error) {
	paths, err := list(h.Services())
	contents := make(map[string]content, len(paths))
	for name, path := range paths {
		contents[name] = read(path)
	}
	return contents, err
}

func parseSettings(c content) (*policies.Settings, error) {
	switch {
	case c.err != nil:
		return nil, c.err
	case c.missing:
		return policies.DefaultSettings(), nil
	}
	return policies.ParseSettings(c.path, c.data)
}

func parsePolicy(c content) (*policies.Policy, error) {
	switch {
	case c.err != nil:
		return nil, c.err
	case c.missing:
		return policies.EmptyPolicy(), nil
	}
	return policies.ParsePolicy(c.path, c.data)
}

// serviceSet is what came of parsing service files. A blank file is in neither map.
type serviceSet struct {
	good   map[string]*policies.Service
	broken map[string]error
}

// parseServices parses the person's files together, since one may extend another.
// A file that extends its own name extends the built-in service.
func parseServices(contents map[string]content) serviceSet {
	set := serviceSet{map[string]*policies.Service{}, map[string]error{}}
	started := map[string]bool{} // so that a circle of `extends` ends as an unknown base
	var parse func(name string) *policies.Service
	parse = func(name string) *policies.Service {
		c := contents[name]
		if started[name] || c.blank() {
			return set.good[name]
		}
		started[name] = true
		base := func(parent string) *policies.Service {
			if parent == name || contents[parent].blank() {
				return policies.BuiltIn(parent)
			}
			return parse(parent)
		}
		if service, err := parseService(name, c, base); err != nil {
			set.broken[name] = err
		} else {
			set.good[name] = service
		}
		return set.good[name]
	}
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		parse(name)
	}
	return set
}

func parseService(name string, c content, base func(string) *policies.Service) (*policies.Service, error) {
	if c.err != nil {
		return nil, c.err
	}
	if err := home.CheckName("service", name); err != nil {
		return nil, fmt.Errorf("rename a file in %s: %w", filepath.Dir(c.path), err)
	}
	if strings.EqualFold(name, policies.ModelService) {
		return nil, fmt.Errorf("rename %s: that name is reserved for the key of the built-in agent's model", c.path)
	}
	return policies.ParseService(name, c.path, c.data, base)
}

// exists is true in doubt, and for a link that leads nowhere.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
