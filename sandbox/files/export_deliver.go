package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"gatehouse/sandbox/fault"
)

var (
	errChanged = errors.New("changed")
	// delivering keeps two tasks from each replacing the one original that both were shown.
	delivering sync.Mutex
)

// delivery is a file on its way into the person's folder.
type delivery struct {
	*outgoing
	draft string
	// replaced describes the original as it was backed up.
	replaced fs.FileInfo
}

// deliver writes every copy under a passing name, and every backup, before any copy gets its own name.
func (s *Space) deliver(ctx context.Context, e *export) error {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return e.failure(0, 0, err)
	}
	folder, err := s.openPersonal(e.dir)
	if err != nil {
		return e.failure(0, 0, err)
	}
	defer folder.Close()
	batch, forget := s.noteDrafts(e.dir)
	defer forget()
	deliveries := make([]delivery, len(e.files))
	for i, file := range e.files {
		deliveries[i] = delivery{outgoing: file, draft: draftName(batch, i)}
		defer folder.Remove(deliveries[i].draft) //nolint:errcheck // it may have been renamed
		if err := s.draft(folder, deliveries[i]); err != nil {
			return e.failure(0, i, err)
		}
		if ctx.Err() != nil {
			return fault.Interrupted(ctx)
		}
	}
	delivering.Lock()
	defer delivering.Unlock()
	for i := range deliveries {
		if err := deliveries[i].prepare(folder); err != nil {
			return e.failure(0, i, err)
		}
	}
	for i, d := range deliveries {
		if err := d.finish(folder); err != nil {
			s.noteExported(e.files[:i])
			return e.failure(i, i, err)
		}
	}
	s.noteExported(e.files)
	return nil
}

func (s *Space) draft(folder tree, d delivery) error {
	source, _, err := s.open(d.Path)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := folder.OpenFile(d.draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = copyExactly(target, source, d.SHA256); errors.Is(err, errChanged) {
		return fault.New(fault.Invalid, "nothing was exported, because %s changed after it was approved; export it again", d.Path)
	}
	return err
}

// copyExactly fills and closes a file, and fails with errChanged if what it copied has another hash.
func copyExactly(target *os.File, source io.Reader, want string) error {
	_, hash, err := copyHashed(target, source)
	if err = errors.Join(err, target.Sync(), target.Close()); err == nil && hash != want {
		return errChanged
	}
	return err
}

// prepare checks that the file's place is as it was reviewed, and backs up what is there.
func (d *delivery) prepare(folder tree) error {
	seen, err := folder.reach(d.name)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case d.original == "" && missing:
		return nil
	case d.original == "" && (err == nil || errors.Is(err, errHidden)):
		return fs.ErrExist
	case missing:
		return errChanged
	case err != nil:
		return err
	}
	original, info, err := folder.openSeen(d.name, seen)
	if err != nil {
		return err
	}
	defer original.Close()
	d.replaced = info
	if d.Backup != "" {
		return backUp(original, d.Backup, d.original)
	}
	_, hash, err := copyHashed(io.Discard, original)
	if err == nil && hash != d.original {
		return errChanged
	}
	return err
}

func backUp(original io.Reader, to, hash string) error {
	err := os.MkdirAll(filepath.Dir(to), 0o700)
	var backup *os.File
	if err == nil {
		backup, err = os.CreateTemp(filepath.Dir(to), "")
	}
	if err == nil {
		defer os.Remove(backup.Name()) // it may have been renamed
		if err = copyExactly(backup, original, hash); err == nil {
			err = os.Rename(backup.Name(), to)
		}
	}
	if err != nil && !errors.Is(err, errChanged) {
		return fmt.Errorf("no backup could be kept: %s", cause(err).Error())
	}
	return err
}

// finish gives the draft its name.
func (d delivery) finish(folder tree) error {
	if d.original == "" {
		if err := folder.MkdirAll(path.Dir(d.name), 0o700); err != nil {
			return err
		}
		if _, err := folder.reach(path.Dir(d.name)); err != nil {
			return err
		}
		return rename(folder.Root, d.draft, d.name)
	}
	if d.Backup == "" {
		return nil // it has these bytes already
	}
	_ = folder.Chmod(d.draft, d.replaced.Mode().Perm()) // some disks have no permissions
	now, err := folder.reach(d.name)
	if err != nil || !os.SameFile(now, d.replaced) || now.Size() != d.replaced.Size() || !now.ModTime().Equal(d.replaced.ModTime()) {
		return errChanged
	}
	return folder.Rename(d.draft, d.name)
}

// rename gives a file a name, unless anything has that name, a link included.
func rename(root *os.Root, from, to string) error {
	if err := root.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// FAT and many network drives have no hard links, so the name is claimed first.
	claim, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(claim.Close(), root.Rename(from, to)); err != nil {
		return errors.Join(err, root.Remove(to))
	}
	return nil
}

// failure says why the export ended at one of its files, after the first done were exported.
func (e *export) failure(done, at int, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	}
	outcome := "nothing was exported"
	if done > 0 {
		outcome = fmt.Sprintf("only %d of the files were exported, up to %s", done, e.files[done-1].Path)
	}
	switch to := e.files[at].To; {
	case errors.Is(err, fs.ErrExist):
		return fault.New(fault.Invalid, "%s, because %s has appeared meanwhile and is not replaced; export again", outcome, to)
	case errors.Is(err, errChanged), errors.Is(err, errHidden):
		return fault.New(fault.Invalid, "%s, because the original %s has changed since the review; look at it, then export again", outcome, to)
	}
	return fault.New(fault.Invalid, "%s, because %s could not be written to (%v). Ask the person to check that folder, or files.export_to", outcome, e.dir, cause(err))
}
