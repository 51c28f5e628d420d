// Package skills keeps a workspace's saved scripts as files that a person can
// read and edit, and has the skills that are built in.
package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Limits on what may be saved.
const (
	MaxCode        = 1 << 20
	maxDescription = 1000
	maxSkills      = 500
	maxFile        = 4 * MaxCode // room for the same code saved as UTF-16
)

// Skill is a saved or built-in script.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	BuiltIn     bool   `json:"built_in,omitempty"`
	Code        string `json:"-"`
	Path        string `json:"-"`
	// Marks are the private sources that its author had read, and so that it may quote.
	Marks []policies.Source `json:"-"`
}

// Shelf is one workspace's skills.
type Shelf struct {
	dir string
}

// saving makes a comparison and the write that rests on it one step.
var saving sync.Mutex

// Open returns the shelf of a workspace.
func Open(h home.Home, workspace string) Shelf { return Shelf{h.Skills(workspace)} }

// New checks a skill that is to be saved.
func New(name, description, code string) (Skill, error) {
	if err := home.CheckName("skill", name); err != nil {
		return Skill{}, fault.From(err, fault.Invalid)
	}
	description = oneLine(description)
	switch {
	case strings.Contains(name, "."):
		return Skill{}, fault.New(fault.Invalid, "names with a dot are reserved for built-in skills: use %q", strings.ReplaceAll(name, ".", "-"))
	case len(code) > MaxCode:
		return Skill{}, fault.New(fault.Limit, "a skill's code may be at most %d bytes: split it, and use api.call", MaxCode)
	case len(description) > maxDescription:
		return Skill{}, fault.New(fault.Invalid, "a skill's description may be at most %d bytes: shorten it", maxDescription)
	}
	return Skill{Name: name, Description: description, Code: lineBreaks.Replace(code)}, nil
}

// Get reads a skill. One that does not exist gives fault.NotFound.
func (s Shelf) Get(name string) (Skill, error) {
	if err := home.CheckName("skill", name); err != nil {
		return Skill{}, fault.From(err, fault.Invalid)
	}
	text, err := ReadScript(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return Skill{}, fault.New(fault.NotFound, "there is no skill named %q; list_skills, or `gatehouse skills`, gives those that exist", name)
	}
	if err != nil {
		return Skill{}, fault.New(fault.Invalid, "the skill %q cannot be read: %v", name, err)
	}
	skill, err := parse(text)
	if err != nil {
		return Skill{}, fault.New(fault.Invalid, "the skill %q cannot be read: %v", name, err)
	}
	skill.Name, skill.Path = name, s.path(name)
	return skill, nil
}

// ReadScript reads a script file, in whichever encoding an editor saved it.
func ReadScript(path string) (string, error) {
	data, err := textfile.Read(path, maxFile)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	return string(data), err
}

// List returns the skills in order of name. One that cannot be read is listed
// with the reason as its description, rather than hidden.
func (s Shelf) List() ([]Skill, error) {
	names, err := s.names()
	list := make([]Skill, 0, len(names))
	for _, name := range names {
		skill, err := s.Get(name)
		if err != nil {
			skill = Skill{Name: name, Path: s.path(name), Description: "(" + fault.From(err, fault.Invalid).Message + ")"}
		}
		list = append(list, skill)
	}
	return list, err
}

// Save writes a skill in place of the one that the caller saw, which is nil if
// it saw none. If the shelf has changed since, nothing is written.
func (s Shelf) Save(skill Skill, seen *Skill) error {
	saving.Lock()
	defer saving.Unlock()
	now, err := s.Get(skill.Name)
	if exists := !fault.Is(err, fault.NotFound); exists != (seen != nil) || (exists && now.File() != seen.File()) {
		return fault.New(fault.Invalid, "the skill %q changed meanwhile, and was not replaced: look at it again", skill.Name)
	}
	if names, _ := s.names(); seen == nil && len(names) >= maxSkills {
		return fault.New(fault.Limit, "this workspace has %d skills, the most that it may; ask the person to delete some", maxSkills)
	}
	if err = os.MkdirAll(s.dir, 0o700); err == nil {
		err = atomicfile.Write(s.path(skill.Name), []byte(skill.File()))
	}
	if err != nil {
		return fault.New(fault.Limit, "the skill could not be saved: %v", err)
	}
	return nil
}

// Delete removes a saved skill. One that is gone already is no error.
func (s Shelf) Delete(name string) error {
	if err := home.CheckName("skill", name); err != nil {
		return err
	}
	saving.Lock()
	defer saving.Unlock()
	if err := os.Remove(s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s Shelf) path(name string) string { return filepath.Join(s.dir, name+".js") }

func (s Shelf) names() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the skills: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".js"); ok && home.CheckName("skill", name) == nil {
			names = append(names, name)
		}
	}
	return names, nil
}
