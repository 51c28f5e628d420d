package files

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"gatehouse/sandbox/fault"
)

const (
	maxPath = 1024
	// maxPaths is how many files one upload or export may name.
	maxPaths = 100
)

// place is a checked path: an area, and a name inside it, which is "." for the area itself.
type place struct{ area, name string }

func (p place) String() string { return path.Join(p.area, p.name) }

// locate reads a path of the agent's. It refuses on every system what is special on any.
func (s *Space) locate(given string) (place, error) {
	area, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(given, "./"), "/"), "/")
	if _, known := s.areas[area]; !known {
		return place{}, fault.New(fault.Invalid, "%.200q is not among this task's files, whose paths begin with %s/; file_list shows them",
			given, strings.Join(slices.Sorted(maps.Keys(s.areas)), "/ or "))
	}
	if name == "" {
		return place{area, "."}, nil
	}
	if len(name) > maxPath || slices.ContainsFunc(strings.Split(name, "/"), isSpecial) {
		return place{}, fault.New(fault.Invalid, `%.200q is not a plain path: it may hold no "..", device's name or special character. Use a path from file_list`, given)
	}
	return place{area, name}, nil
}

func isSpecial(part string) bool {
	return part == "" || strings.HasSuffix(part, ".") || strings.HasSuffix(part, " ") || isDevice(part) ||
		strings.ContainsAny(part, notInNames) || strings.ContainsFunc(part, unicode.IsControl)
}

// enter opens a place's area, and describes the place if plain folders lead to
// it and it is itself a plain file or folder.
func (s *Space) enter(p place) (*os.Root, fs.FileInfo, error) {
	root, err := os.OpenRoot(s.areas[p.area])
	if err != nil {
		return nil, nil, p.missing()
	}
	var info fs.FileInfo
	var reached string
	for part := range strings.SplitSeq(p.name, "/") {
		reached = path.Join(reached, part)
		if info, err = root.Lstat(reached); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			root.Close()
			return nil, nil, p.missing()
		}
	}
	return root, info, nil
}

func (p place) missing() error {
	return fault.New(fault.NotFound, "this task has no file %.200q; file_list shows those that it has", p.String())
}

// open opens a plain file for reading, and returns its path in the usual spelling and its size.
func (s *Space) open(given string) (*os.File, File, error) {
	p, err := s.locate(given)
	if err != nil {
		return nil, File{}, err
	}
	root, seen, err := s.enter(p)
	if err != nil {
		return nil, File{}, err
	}
	defer root.Close()
	if seen.IsDir() {
		return nil, File{}, fault.New(fault.Invalid, "%.200q is a folder; file_list shows the files in it", p.String())
	}
	file, err := root.Open(p.name)
	if err != nil {
		return nil, File{}, diskFault(err)
	}
	info, err := file.Stat()
	if err != nil || !os.SameFile(info, seen) {
		file.Close()
		return nil, File{}, p.missing()
	}
	return file, File{Path: p.String(), Size: info.Size()}, nil
}

// List returns the plain files at or below a path, or for "" all of them, by name.
func (s *Space) List(given string) ([]File, error) {
	paths := []string{given}
	if given == "" || given == "." || given == "/" {
		paths = slices.Sorted(maps.Keys(s.areas))
	}
	listed := []File{}
	for _, given := range paths {
		p, err := s.locate(given)
		if err != nil {
			return nil, err
		}
		found, err := s.list(p)
		if err != nil && p.name != "." { // an area has no folder until it has a file
			return nil, err
		}
		listed = append(listed, found...)
	}
	return listed, nil
}

func (s *Space) list(p place) (found []File, err error) {
	root, _, err := s.enter(p)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), p.name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found = append(found, File{Path: place{p.area, name}.String(), Size: info.Size()})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return found, diskFault(err)
}

func checkCount(paths []string) error {
	if len(paths) == 0 || len(paths) > maxPaths {
		return fault.New(fault.Invalid, "name from 1 to %d files at a time, not %d; file_list shows their paths", maxPaths, len(paths))
	}
	return nil
}
