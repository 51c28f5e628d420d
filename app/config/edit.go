package config

import (
	"bytes"
	"fmt"

	"gatehouse/policies"
	"gatehouse/policies/schema"
)

// Edit makes an edit that the person has asked for, and puts it in force with no second
// question. An edit on disk that waits or was refused gets this one too, and stays out of
// force; so edit is called twice, and must not use the store. On an error nothing has changed.
func (w *Workspace) Edit(edit func(source []byte) ([]byte, error)) error {
	return w.store.amend(w.file, edit)
}

// EditSettings is Workspace.Edit for the settings.
func (s *Store) EditSettings(changes ...policies.Setting) error {
	return s.amend(s.settingsFile, func(source []byte) ([]byte, error) { return policies.EditSettings(source, changes...) })
}

// CreateSettings writes a settings file that sets nothing, unless there is one.
func (s *Store) CreateSettings() error {
	if exists(s.home.Settings()) {
		return nil
	}
	return editFile(s.home, s.home.Settings(), func(source []byte) ([]byte, error) {
		if len(source) > 0 {
			return source, nil
		}
		return []byte(schema.Line(policies.SettingsKind) + "# Settings for every workspace.\nversion = 1\n"), nil
	})
}

// amend makes an approved edit twice over: to the version in force, and to the one on disk.
func (s *Store) amend(f *file, edit func([]byte) ([]byte, error)) error {
	s.mu.Lock()
	defer s.unlock()
	if s.ctx.Err() != nil {
		return errClosed
	}
	s.refresh(f)
	approved, err := f.inForce.edited(edit)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	p, err := f.plan(approved)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	var written content
	err = editFile(s.home, f.path, func(source []byte) ([]byte, error) {
		if !bytes.Equal(source, f.onDisk.data) {
			return nil, errSavedMeanwhile
		}
		if written, err = f.onDisk.edited(edit); err == nil {
			_, err = f.plan(written) // a file that somebody is mending is left alone
		}
		return written.data, err
	})
	if err != nil {
		return err
	}
	f.onDisk, f.stamp = written, stamp{}
	if f.held != nil {
		f.held = &written
	}
	if !approved.equal(*f.inForce) {
		p.apply()
		f.inForce = &approved
		s.report(approved, Loaded, nil)
	}
	if approved.equal(written) {
		f.withdraw()
		f.refused, f.problem = false, nil
	}
	s.judgeAll()
	return nil
}

func (c content) edited(edit func([]byte) ([]byte, error)) (content, error) {
	data, err := edit(bytes.Clone(c.data))
	return content{path: c.path, data: data, missing: c.missing && len(data) == 0}, err
}
