package core

import "gatehouse/policies"

// EditSettings changes the settings for the person's own click, and asks nothing. It keeps
// the file's comments, and never puts in force an edit on disk that lacks a yes.
func (c *Core) EditSettings(changes ...policies.Setting) error {
	return c.files.EditSettings(changes...)
}

// EditPolicy is EditSettings for a policy. A missing one is edited as an empty one. The edit is
// called twice, for the version in force and for the one on disk, and must not use the core.
func (c *Core) EditPolicy(name string, edit func(source []byte) ([]byte, error)) error {
	workspace, err := c.files.Workspace(name)
	if err != nil {
		return err
	}
	return workspace.Edit(edit)
}
