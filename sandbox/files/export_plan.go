package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/internal/tilde"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// export is a set of files that would leave the task.
type export struct {
	dir   string
	files []*outgoing
}

// outgoing is one file of an export.
type outgoing struct {
	guard.ShownFile
	name    string // within the export's folder
	content content
	// original is the hash of the file that has that name now, if one has.
	original string
	review   string
}

// exportDir returns the real folder that files go to, which may not exist yet.
func (s *Space) exportDir(policy *policies.Policy) (string, error) {
	given := cmp.Or(s.exportTo, policy.Files.ExportFolder(s.folder))
	if s.exportTo == "" && given != "" && given == s.inputName() {
		return s.input()
	}
	dir, err := tilde.Expand(given)
	if err != nil || !filepath.IsAbs(dir) {
		return "", fault.New(fault.Invalid, "files.export_to (%.200q) leads to no folder; ask the person to set it to a full path", given)
	}
	dir = resolve(dir)
	if err := checkPlace(dir, s.own); err != nil {
		return "", fault.New(fault.Denied, "nothing may be exported to %.200q: %v. Another folder is needed", given, err)
	}
	return dir, nil
}

func (s *Space) plan(ctx context.Context, dir string, paths []string) (*export, error) {
	if err := checkCount(paths); err != nil {
		return nil, err
	}
	var places []place
	for _, given := range paths {
		p, err := s.locate(given)
		if err != nil {
			return nil, err
		}
		places = append(places, p)
	}
	// One order and spelling, so that a refused question cannot be asked again in
	// another. The files of out/ come first, since only they must keep their names.
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(strings.Compare(b.area, a.area), strings.Compare(a.name, b.name))
	})
	places = slices.Compact(places)
	planned := &export{dir: dir}
	for _, p := range places {
		if ctx.Err() != nil {
			return nil, fault.Interrupted(ctx)
		}
		if err := s.planFile(planned, p, max(minReview, maxReview/len(places))); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

// planFile adds a file to an export, with at most room bytes for the person to read.
func (s *Space) planFile(e *export, p place, room int) error {
	source, _, err := s.open(p.String())
	if err != nil {
		return err
	}
	defer source.Close()
	next, err := readVersion(source)
	if err != nil {
		return diskFault(err)
	}
	file := &outgoing{name: p.name, ShownFile: guard.ShownFile{Path: p.String(), Size: next.size, SHA256: next.hash}}
	if file.content, err = next.sniff(source); err != nil {
		return diskFault(err)
	}
	if p.area != outDir {
		folder, name := path.Split(p.name)
		file.name = folder + freshName(name, func(name string) bool {
			return e.plans(folder+name) || exists(filepath.Join(e.dir, folder, name))
		})
	} else if e.plans(file.name) {
		return fault.New(fault.Invalid, "%.200q differs from another of these files only in letter case, which many disks ignore; rename one", file.Path)
	}
	file.To = filepath.Join(e.dir, filepath.FromSlash(file.name))
	before, err := s.original(e.dir, file)
	if err != nil || before != nil || file.name != p.name {
		err = cmp.Or(s.markIfInput(file.To), err)
	}
	if err != nil {
		return err
	}
	if before != nil {
		if file.original = before.hash; before.hash != next.hash {
			file.Backup = filepath.Join(s.dir, backupsDir, before.hash[:12], filepath.FromSlash(file.name))
		}
	}
	file.review = review(file, before, next, room, s.guard.Mask)
	e.files = append(e.files, file)
	return nil
}

func (e *export) plans(name string) bool {
	return slices.ContainsFunc(e.files, func(file *outgoing) bool { return folded(file.name) == folded(name) })
}

// markIfInput is for when an export tells the agent that something is at a path.
func (s *Space) markIfInput(path string) error {
	if dir, _ := s.input(); dir == "" || !within(dir, path) {
		return nil
	}
	return s.markInput()
}

// original reads the file that an export would replace, or returns nil if there is none.
func (s *Space) original(dir string, file *outgoing) (*version, error) {
	var before *version
	folder, err := s.openPersonal(dir)
	if err == nil {
		defer folder.Close()
		before, err = folder.version(file.name)
	}
	switch {
	case errors.Is(err, errHidden), secretPath(file.name), checkPlace(file.To, s.own) != nil:
		return nil, fault.New(fault.Denied, "%.200q is not exported: its place is a link's, a secret's or Gatehouse's own, and is never written to. Give it another name", file.Path)
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return before, nil
	}
	return nil, fault.New(fault.Invalid, "%.200q is not exported, because %.300q cannot be written (%v). Give it another name", file.Path, file.To, cause(err))
}

// version reads a plain file that may be replaced.
func (t tree) version(name string) (*version, error) {
	seen, err := t.reach(name)
	if err != nil {
		return nil, err
	} else if seen.IsDir() {
		return nil, errors.New("it is a folder")
	}
	file, _, err := t.openSeen(name, seen)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readVersion(file)
}
