package files

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// tree is an open folder, in which only plain files and folders can be reached.
type tree struct {
	*os.Root
	// personal is set if it is the person's folder, whose secrets are hidden.
	personal bool
	own      []fs.FileInfo
}

// shows reports whether an entry may be reached, given that its folder may.
func (t tree) shows(name string, info fs.FileInfo) bool {
	switch {
	case !info.IsDir() && !info.Mode().IsRegular():
		return false
	case !t.personal:
		return true
	case secretPath(name), isAmong(info, t.own), strings.Contains(name, "~") && shortName().MatchString(path.Base(name)):
		return false
	}
	return !info.IsDir() || !isProfile(t.Lstat, name)
}

// reach describes an entry. It fails with errHidden if the entry, or a folder on the way, may not be reached.
func (t tree) reach(name string) (info fs.FileInfo, err error) {
	var reached string
	for part := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, part)
		if info, err = t.Lstat(reached); err != nil {
			return nil, err
		} else if !t.shows(reached, info) {
			return nil, errHidden
		}
	}
	return info, nil
}

// openSeen opens the plain file that was seen under a name, unless it proves to be a secret.
func (t tree) openSeen(name string, seen fs.FileInfo) (*os.File, fs.FileInfo, error) {
	file, err := t.OpenFile(name, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, nil, err
	}
	// A file with a second name may be a secret under that one.
	info, err := file.Stat()
	if err != nil || !os.SameFile(info, seen) || !info.Mode().IsRegular() || t.personal && (hardLinked(file, info) || holdsKey(file, info.Size())) {
		file.Close()
		return nil, nil, errHidden
	}
	return file, info, nil
}

func isAmong(info fs.FileInfo, others []fs.FileInfo) bool {
	return slices.ContainsFunc(others, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}
