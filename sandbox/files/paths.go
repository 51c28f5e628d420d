package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"gatehouse/sandbox/fault"
)

const (
	maxPath = 1024
	// MaxPaths is how many files one upload or export may name.
	MaxPaths = 100
)

// place is a checked path: an area, and a name inside it, which is "." for the area itself.
type place struct{ area, name string }

func (p place) String() string { return path.Join(p.area, p.name) }

// locate reads a path of the agent's. It refuses what isSpecial.
func (s *Space) locate(given string) (place, error) {
	area, name, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(given, "./"), "/"), "/")
	if _, known := s.areas[area]; !known && area != inDir {
		return place{}, fault.New(fault.Invalid, "%.200q is not among this task's files, whose paths begin with in/, out/ or downloads/; file_list shows them", given)
	}
	if name == "" {
		return place{area, "."}, nil
	}
	if len(name) > maxPath || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return isSpecialIn(area, part) }) {
		return place{}, fault.New(fault.Invalid, `%.200q is not a plain path: it may hold no "..", device's name or special character. Use a path from file_list`, given)
	}
	return place{area, name}, nil
}

// isSpecialIn spares the names that the person's own files may well have on this
// system, such as "Report 10:30.csv". A file that is left out makes a total wrong.
func isSpecialIn(area, part string) bool {
	if area != inDir || runtime.GOOS == "windows" {
		return isSpecial(part)
	}
	return part == "" || part == "." || part == ".." || isDevice(part) || strings.Contains(part, `\`) || strings.ContainsFunc(part, unicode.IsControl)
}

// isSpecial reports whether a name is special on any system.
func isSpecial(part string) bool {
	return part == "" || strings.HasSuffix(part, ".") || strings.HasSuffix(part, " ") || isDevice(part) ||
		strings.ContainsAny(part, notInNames) || strings.ContainsFunc(part, unicode.IsControl)
}

// enter opens a place's area, and describes the place if plain folders lead to
// it and it is itself a plain file or folder.
func (s *Space) enter(p place) (tree, fs.FileInfo, error) {
	area, err := s.openArea(p)
	if err != nil {
		return tree{}, nil, err
	}
	info, err := area.reach(p.name)
	if err != nil {
		area.Close()
		return tree{}, nil, p.missing()
	}
	return area, info, nil
}

// missing is the same for what is hidden as for what is not there.
func (p place) missing() error {
	if p.area == inDir {
		return fault.New(fault.NotFound, "this task has no file %.200q; file_list shows those that it has, which never include links or secrets", p.String())
	}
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
	if err := s.markAgain(p.String()); err != nil {
		return nil, File{}, err
	}
	file, info, err := root.openSeen(p.name, seen)
	if errors.Is(err, errHidden) {
		return nil, File{}, p.missing()
	} else if err != nil {
		return nil, File{}, fault.New(fault.Invalid, "%.200q cannot be opened (%v); tell the person", p.String(), cause(err))
	}
	return file, File{Path: p.String(), Size: info.Size()}, nil
}

func checkCount(paths []string) error {
	if len(paths) == 0 || len(paths) > MaxPaths {
		return fault.New(fault.Invalid, "name from 1 to %d files at a time, not %d; file_list shows their paths", MaxPaths, len(paths))
	}
	return nil
}
