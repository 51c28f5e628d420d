package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	// maxEntries bounds what is in out/, and in downloads/, since empty ones cost nothing of limits.disk.
	maxEntries = 10000
	maxDepth   = 16
)

// ReadAll returns a whole file as it is saved, but for any credential in it,
// unless it has more than limit bytes.
func (s *Space) ReadAll(path string, limit int64) ([]byte, error) {
	file, described, err := s.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if described.Size > limit {
		return nil, fault.New(fault.Limit, "%s has %s, and at most %s can be read whole. Use a smaller file, or read text in pages with file_read",
			described.Path, policies.Size(described.Size).About(), policies.Size(limit).About())
	}
	data := make([]byte, described.Size)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it has shrunk
	}
	if err != nil {
		return nil, diskFault(err)
	}
	return s.masked(data[:n]), nil
}

// masked hides credentials before a script has them, since it could disguise them from any later check.
func (s *Space) masked(data []byte) []byte {
	text, mark := string(data), ""
	if set, wide := wideCharset(data[:min(len(data), headSize)]); wide {
		text, mark = string(set.decode(data)), "\ufeff"
	}
	if masked := s.guard.Mask(text); masked != text {
		return []byte(mark + masked)
	}
	return data
}

// Write saves a file under out/, whole or not at all, making its folders and
// replacing an earlier one. At limits.disk it waits for the person.
func (s *Space) Write(ctx context.Context, given string, data []byte) (File, error) {
	p, err := s.locateOutput(given)
	if err != nil {
		return File{}, err
	}
	// One at a time, so that the size of what is replaced is known.
	select {
	case s.writeTurn <- struct{}{}:
		defer func() { <-s.writeTurn }()
	case <-ctx.Done():
		return File{}, fault.Interrupted(ctx)
	}
	before, added, err := s.room(p)
	if err != nil {
		return File{}, err
	}
	size := int64(len(data))
	growth := max(0, size-before)
	if err := s.guard.Store(ctx, growth); err != nil {
		return File{}, err
	}
	s.noteMarks(p, false)
	if err := s.put(p, data); err != nil {
		s.guard.Unstore(growth)
		return File{}, diskFault(err)
	}
	s.guard.Unstore(max(0, before-size))
	s.entries += added
	s.noteFolder()
	file := File{Path: p.String(), Size: size, SHA256: guard.Hash(data)}
	s.guard.Recorder.Append("file", file)
	return file, nil
}

func (s *Space) locateOutput(given string) (place, error) {
	p, err := s.locate(given)
	if area, _, _ := strings.Cut(strings.TrimPrefix(given, "./"), "/"); area != outDir {
		return p, fault.New(fault.Denied, "%.200q cannot be written: only out/ can, and in/ and downloads/ are read-only. "+
			"Write to a path such as out/report.csv, then hand it over with file_export", given)
	}
	switch {
	case err != nil:
	case p.name == "." || strings.HasSuffix(given, "/"):
		err = fault.New(fault.Invalid, "%.200q is a folder; give a file's name, as in out/report.csv", given)
	case strings.Count(p.name, "/") >= maxDepth:
		err = fault.New(fault.Invalid, "%.200q is more than %d folders deep; use a shorter path", given, maxDepth)
	case !s.readsAsItIs(p.name):
		err = fault.New(fault.Invalid, "%.200q has a name of over %d bytes, an invisible character or a credential in it; use a plainer name", given, maxName)
	}
	return p, err
}

// readsAsItIs reports whether the person would see a path for what it is.
func (s *Space) readsAsItIs(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > maxName {
			return false
		}
	}
	return utf8.ValidString(name) && plain.Line(name) == name && withoutPiles(name) == name && s.guard.Mask(name) == name
}

// room returns the size of the file that a write would replace, and how many files and folders it would add.
func (s *Space) room(p place) (before int64, added int, err error) {
	parts, reached := strings.Split(p.name, "/"), s.areas[outDir]
	for i, part := range parts {
		reached = filepath.Join(reached, part)
		info, err := os.Lstat(reached)
		switch last := i == len(parts)-1; {
		case errors.Is(err, fs.ErrNotExist):
			if added = len(parts) - i; s.entries+added > maxEntries {
				return 0, 0, fault.New(fault.Limit, "out/ may hold %d files and folders; put the data in fewer files", maxEntries)
			}
			return 0, added, nil
		case err != nil:
			return 0, 0, diskFault(err)
		case last && info.Mode().IsRegular():
			return info.Size(), 0, nil
		case last || !info.IsDir():
			return 0, 0, fault.New(fault.Invalid, "%.200q cannot be written, because %.200q is in the way; choose another name",
				p.String(), path.Join(outDir, path.Join(parts[:i+1]...)))
		}
	}
	return 0, 0, p.missing()
}

// put writes the data where the agent cannot see it, and then moves it into place.
func (s *Space) put(p place, data []byte) error {
	dir, err := s.Private()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) // failing that, it goes with the staging
	if err := os.WriteFile(filepath.Join(dir, "draft"), data, 0o600); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	to := path.Join(filepath.Base(s.areas[outDir]), p.name)
	if err := root.MkdirAll(path.Dir(to), 0o700); err != nil {
		return err
	}
	return root.Rename(path.Join(stagingDir, filepath.Base(dir), "draft"), to)
}
