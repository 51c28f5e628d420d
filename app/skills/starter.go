package skills

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// The built-in skills are starter/SERVICE.ACTION.js. Each names, after
// @requires, the files of starter/lib whose functions it calls.
//
//go:embed starter
var starterFiles embed.FS

var requires = regexp.MustCompile(`@requires ([a-z, -]+) \*/`)

func starterNames() []string {
	names, _ := fs.Glob(starterFiles, "starter/*.js") // only a bad pattern fails
	for i, path := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(path, "starter/"), ".js")
	}
	return names
}

// Find returns the skill that a name runs under rules. A built-in one comes
// first, so that no file can take its place.
func (s Shelf) Find(rules *policies.Rules, name string) (Skill, error) {
	if slices.Contains(starterNames(), name) {
		return starter(rules, name)
	}
	return s.Get(name)
}

// All returns the saved skills, and then the built-in ones for the services that rules name.
func (s Shelf) All(rules *policies.Rules) ([]Skill, error) {
	names := starterNames()
	list, err := s.List()
	list = slices.DeleteFunc(list, func(skill Skill) bool { return slices.Contains(names, skill.Name) })
	for _, name := range names {
		if skill, err := starter(rules, name); err == nil {
			list = append(list, skill)
		}
	}
	return list, err
}

// starter puts a built-in skill together. Its own file comes first, so that
// the line numbers of errors hold.
func starter(rules *policies.Rules, name string) (Skill, error) {
	service, _, _ := strings.Cut(name, ".")
	accounts := accountsOf(rules, service)
	if len(accounts.All) == 0 {
		return Skill{}, fault.New(fault.Denied, "the skill %s needs the service %s, which the policy does not name. Ask the person to run `gatehouse connect %[2]s`", name, service)
	}
	own, err := starterFiles.ReadFile("starter/" + name + ".js")
	if err != nil {
		return Skill{}, err
	}
	libraries := []string{"request"}
	if match := requires.FindSubmatch(own); match != nil {
		libraries = append(libraries, strings.Split(string(match[1]), ", ")...)
	}
	code := []string{string(own)}
	for _, library := range libraries {
		text, err := starterFiles.ReadFile("starter/lib/" + library + ".js")
		if err != nil {
			return Skill{}, err
		}
		code = append(code, string(text))
	}
	code = append(code, accounts.function())
	return Skill{Name: name, Description: leadingComment(string(own)) + accounts.hint(), Code: strings.Join(code, "\n"), BuiltIn: true}, nil
}

// accounts are the services of a policy that a built-in skill can use.
type accounts struct {
	All []string `json:"all"`
	// Usual is used if the input names none. It is empty where that would be a guess.
	Usual string `json:"usual"`
}

func accountsOf(rules *policies.Rules, service string) (a accounts) {
	for _, name := range slices.Sorted(maps.Keys(rules.Policy.Services)) {
		if s := rules.Services[name]; s != nil && cmp.Or(s.Extends, name) == service {
			a.All = append(a.All, name)
		}
	}
	if slices.Contains(a.All, service) {
		a.Usual = service
	} else if len(a.All) == 1 {
		a.Usual = a.All[0]
	}
	return a
}

func (a accounts) function() string {
	value, _ := json.Marshal(a) // strings always encode
	return fmt.Sprintf("/** @returns {{all: string[], usual: string}} */\nfunction accounts() {\n  return %s;\n}\n", value)
}

// hint ends a description where there is an account to choose.
func (a accounts) hint() string {
	switch choices := strings.Join(a.All, ", "); {
	case len(a.All) == 1:
		return ""
	case a.Usual == "":
		return " input.service must pick the account: " + choices + "."
	default:
		return " input.service picks the account: " + choices + "; " + a.Usual + " by default."
	}
}
