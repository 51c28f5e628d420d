package files

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"gatehouse/sandbox/fault"
)

// maxListed is the most files that List returns.
const maxListed = 50000

// List returns the plain files at or below a path, or for "" all of them, by name.
func (s *Space) List(given string) ([]File, error) {
	listed, more, err := s.ListPart(context.Background(), given, 0, maxListed)
	if more {
		return nil, fault.New(fault.Limit, "there are over %d files there; list one folder at a time", maxListed)
	}
	return listed, err
}

// ListPart is List for at most limit files after the first skip. It reports whether more follow.
func (s *Space) ListPart(ctx context.Context, given string, skip, limit int) (listed []File, more bool, err error) {
	listed = []File{}
	err = s.walk(ctx, given, func(file File, _ *os.File) bool {
		if more = len(listed) == limit; !more && skip <= 0 {
			listed = append(listed, file)
		}
		skip--
		return !more
	})
	if err != nil {
		return nil, false, err
	}
	return listed, more, nil
}

// visitor is given each file, open, and returns whether to go on.
type visitor func(File, *os.File) bool

// walk visits the files that the agent can read at or below a path, or for "" all of them.
func (s *Space) walk(ctx context.Context, given string, visit visitor) error {
	paths := []string{given}
	if given == "" || given == "." || given == "/" {
		if paths = []string{downloadsDir, outDir}; s.inputName() != "" {
			paths = append(paths, inDir) // last, as it may be huge
		}
	}
	for _, given := range paths {
		p, err := s.locate(given)
		if err != nil {
			return err
		}
		area, info, err := s.enter(p)
		if err != nil && p.name == "." && p.area != inDir {
			continue // an area has no folder until it has a file
		} else if err != nil {
			return err
		}
		visited := false
		goOn := area.walk(ctx, p, info, func(file File, content *os.File) bool {
			visited = true
			err = s.markAgain(file.Path)
			return err == nil && visit(file, content)
		})
		area.Close()
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return fault.Interrupted(ctx)
		case !visited && !info.IsDir():
			return p.missing()
		case !goOn:
			return nil
		}
	}
	return nil
}

// walk passes over what cannot be opened, since that cannot be read either.
func (t tree) walk(ctx context.Context, p place, info fs.FileInfo, visit visitor) (goOn bool) {
	if !info.IsDir() {
		file, info, err := t.openSeen(p.name, info)
		if err != nil {
			return true
		}
		defer file.Close()
		return visit(File{Path: p.String(), Size: info.Size()}, file)
	}
	for _, name := range t.names(p.name) {
		inner := place{p.area, path.Join(p.name, name)}
		if isSpecialIn(p.area, name) || !utf8.ValidString(name) || len(inner.name) > maxPath {
			continue
		}
		info, err := t.Lstat(inner.name)
		if ctx.Err() != nil || err == nil && t.shows(inner.name, info) && !t.walk(ctx, inner, info, visit) {
			return false
		}
	}
	return true
}

func (t tree) names(dir string) []string {
	folder, err := t.OpenFile(dir, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1) // those before a failure are still of use
	slices.SortFunc(names, strings.Compare)
	return names
}

// kept returns the task's own files.
func (s *Space) kept() (kept []File) {
	for _, area := range []string{downloadsDir, outDir} {
		listed, _ := s.List(area) // what cannot be listed is kept all the same
		kept = append(kept, listed...)
	}
	return kept
}
