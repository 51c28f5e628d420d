package clients

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"gatehouse/internal/atomicfile"
	"gatehouse/internal/say"
	"gatehouse/internal/textfile"
)

// maxFile is generous, since Claude Code keeps its history in the same file.
const maxFile = 64 << 20

// FileError says why a client's file cannot be edited. Nothing has been changed.
type FileError struct {
	File string
	Err  error
}

func (e *FileError) Error() string {
	return say.Text("%s was left as it is: %v. Mend it, and try again.", e.File, e.Err)
}

func (e *FileError) Unwrap() error { return e.Err }

// file is a client's configuration as it was read.
type file struct {
	Client
	missing bool
	data    []byte
	text    string
	encode  func(string) []byte
	parsed  map[string]any
}

func (c Client) read() (*file, error) {
	if !filepath.IsAbs(c.File) {
		return nil, &FileError{c.File, errors.New("the environment does not give its folder as a full path")}
	}
	data, err := textfile.Read(c.File, maxFile)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, &FileError{c.File, err}
	}
	f, err := c.load(data)
	if err != nil {
		return nil, &FileError{c.File, err}
	}
	f.missing = missing
	return f, nil
}

func (c Client) load(data []byte) (f *file, err error) {
	f = &file{Client: c, data: data}
	if f.text, f.encode, err = textfile.Verbatim(data); err != nil {
		return nil, err
	}
	if f.parsed, err = c.format.parse(f.text); err != nil {
		return nil, err
	}
	if _, isTable := f.parsed[c.servers].(map[string]any); !isTable && f.parsed[c.servers] != nil {
		return nil, errors.New(c.servers + " must hold servers by their names")
	}
	return f, nil
}

func (f *file) entry() entry {
	e, _ := lookUp(f.parsed, f.at()...).(map[string]any)
	return e
}

// others is all that the file says, but for Gatehouse's entry.
func (f *file) others() map[string]any {
	others := maps.Clone(f.parsed)
	servers, _ := others[f.servers].(map[string]any)
	servers = maps.Clone(servers)
	delete(servers, entryName)
	if others[f.servers] = servers; len(servers) == 0 {
		delete(others, f.servers)
	}
	return others
}

// edited parses an edit, and returns it if the entry is right and all else is the same.
func (f *file) edited(text string, right func(*file) bool) (*file, error) {
	after, err := f.load(f.encode(text))
	if err != nil || !right(after) || !same(f.others(), after.others()) {
		return nil, &FileError{f.File, errors.New("the entry " + entryName + " is written in a way that cannot be edited safely; take it out")}
	}
	return after, nil
}

// writable refuses what a rename would override: a read-only file, and a link to a file that is gone.
func (f *file) writable() error {
	if _, err := os.Lstat(f.File); err == nil && f.missing {
		return &FileError{f.File, errors.New("it is a link that leads nowhere")}
	}
	if info, err := os.Stat(f.File); err == nil && info.Mode().Perm()&0o200 == 0 {
		return &FileError{f.File, errors.New("it is read-only")}
	}
	return nil
}

func (f *file) replace(data []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.File), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteIf(f.File, data, f.unchanged)
}

// unchanged fails if the client has written its file since it was read.
func (f *file) unchanged() error {
	before, _ := os.Stat(f.File) // nil if there is none
	now, _ := textfile.Read(f.File, maxFile)
	after, _ := os.Stat(f.File)
	if !bytes.Equal(now, f.data) || before != nil && !os.SameFile(before, after) {
		return errors.New(say.Text("%s has just changed its file. Close it, and try again.", f.Name))
	}
	return nil
}
