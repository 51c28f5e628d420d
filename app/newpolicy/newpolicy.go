// Package newpolicy adds a policy to the home from a template.
package newpolicy

import (
	"errors"
	"os"

	"gatehouse/app/home"
	"gatehouse/app/kept"
	"gatehouse/internal/say"
	"gatehouse/policies/templates"
	"gatehouse/sandbox/files"
)

// Editor changes the file of a policy, and edits a missing one as an empty one.
type Editor func(name string, edit func(source []byte) ([]byte, error)) error

// Create writes the policy. It never replaces one, even an empty one.
func Create(h home.Home, t templates.Template, o templates.Options, editor Editor) error {
	if o.Name == "" {
		return errors.New(say.Text("Give the policy a name."))
	}
	err := home.CheckName("policy", o.Name)
	if err != nil {
		return err
	}
	if o.Folder != "" {
		if o.Folder, err = files.CheckInput(o.Folder, kept.Own(h)); err != nil {
			return errors.New(say.Text("This folder cannot be used") + ": " + err.Error() + ". " + say.Text("Choose a folder that holds only this job's files."))
		}
	}
	file, err := t.Render(o)
	if err != nil {
		return err
	}
	taken := errors.New(say.Text("There is already a policy named %s. Choose another name.", o.Name))
	if _, err := os.Lstat(h.Policy(o.Name)); err == nil {
		return taken
	}
	return editor(o.Name, func(source []byte) ([]byte, error) {
		if len(source) > 0 {
			return nil, taken
		}
		return file, nil
	})
}
