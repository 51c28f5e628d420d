package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/policies"
)

// DefaultWorkspace is the workspace of a caller that names none.
const DefaultWorkspace = "default"

const lockTimeout = 10 * time.Second

// WriteDefault writes the default policy if this is the home's first start: it
// has no policy and no database, and has never been through here. A person who
// deletes or empties that policy does not get it back. Call it before the
// database is opened. At every start it brings the schemas up to date.
func WriteDefault(h home.Home) error {
	refreshSchemas(h)
	marker := filepath.Join(h.Data, "started")
	if exists(marker) {
		return nil
	}
	return withLock(h, func() error {
		path := h.Policy(DefaultWorkspace)
		if !exists(marker) && !exists(h.Database()) && !exists(path) && len(Workspaces(h)) == 0 {
			if err := atomicfile.Write(path, policies.DefaultPolicyFile()); err != nil {
				return fmt.Errorf("write the default policy: %w", err)
			}
		}
		if err := atomicfile.Write(marker, nil); err != nil {
			return fmt.Errorf("record the first start: %w", err)
		}
		return nil
	})
}

// EditPolicy replaces a workspace's policy file with what edit makes of it. A
// missing file is edited as an empty one. Edits take turns, across processes too.
func EditPolicy(h home.Home, workspace string, edit func(source []byte) ([]byte, error)) error {
	if err := home.CheckName("policy", workspace); err != nil {
		return err
	}
	return editFile(h, locate(h.Policy(workspace)), edit)
}

func editFile(h home.Home, path string, edit func(source []byte) ([]byte, error)) error {
	return withLock(h, func() error {
		before := read(path)
		if before.err != nil {
			return before.err
		}
		edited, err := edit(bytes.Clone(before.data))
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", before.path, err)
		case bytes.Equal(edited, before.data):
			return nil
		case !read(before.path).equal(before): // a person's editor takes no lock
			return fmt.Errorf("%s: %w", before.path, errSavedMeanwhile)
		}
		if err := atomicfile.Write(before.path, edited); err != nil {
			return fmt.Errorf("save the edit: %w", err)
		}
		return nil
	})
}

var errSavedMeanwhile = errors.New("the file was saved while Gatehouse was editing it; try again")

func withLock(h home.Home, work func() error) error {
	if err := h.Create(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(h.Data, "policies.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another Gatehouse to finish editing a policy (%s): %w", lock.Path(), err)
	}
	return errors.Join(work(), lock.Unlock())
}
