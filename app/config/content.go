package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

const extension = ".toml"

// content is what one reading of a file found.
type content struct {
	path    string
	data    []byte
	missing bool
	err     error // why a file that exists could not be read
}

func read(path string) content {
	data, err := textfile.Read(path, int64(policies.MaxFileSize))
	if errors.Is(err, fs.ErrNotExist) {
		return content{path: path, missing: true}
	}
	return content{path: path, data: data, err: err}
}

func (c content) equal(other content) bool {
	if c.err != nil || other.err != nil {
		return c.err != nil && other.err != nil && c.err.Error() == other.err.Error()
	}
	return c.missing == other.missing && bytes.Equal(c.data, other.data)
}

// text is the file as a person reads it.
func (c content) text() string {
	text, err := textfile.Decode(c.data)
	if err != nil {
		return string(c.data)
	}
	return string(text)
}

// blank reports a file that is missing, or has only white space and comments.
func (c content) blank() bool { return c.err == nil && policies.Blank(c.data) }

func (c content) hash() string {
	if c.missing || c.err != nil {
		return ""
	}
	sum := sha256.Sum256(c.data)
	return hex.EncodeToString(sum[:])
}

// list finds a folder's TOML files by name, leaving out editors' temporary
// files. Of two that differ only in the extension's case, the lower case wins.
func list(dir string) (map[string]string, error) {
	paths := map[string]string{}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return paths, fmt.Errorf("list the files: %w", err)
	}
	for _, entry := range entries { // sorted, so lower case comes last
		file := entry.Name()
		ext := filepath.Ext(file)
		if strings.EqualFold(ext, extension) && !entry.IsDir() && !strings.ContainsAny(file[:1], ".#~") {
			paths[strings.TrimSuffix(file, ext)] = filepath.Join(dir, file)
		}
	}
	return paths, nil
}

// locate returns path, or the file that is there with its extension in another case.
func locate(path string) string {
	if exists(path) {
		return path
	}
	paths, _ := list(filepath.Dir(path)) // if this fails, so will the reading of path
	if found, ok := paths[strings.TrimSuffix(filepath.Base(path), extension)]; ok {
		return found
	}
	return path
}

// clockStep is the coarsest step in which file systems record times.
const clockStep = 2 * time.Second

// stamp tells by one stat that a file or folder has not changed. The zero value
// vouches for nothing.
type stamp struct {
	info    fs.FileInfo
	missing bool
}

// stampOf must be called before the reading that it is to vouch for.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{missing: errors.Is(err, fs.ErrNotExist)}
	}
	if time.Since(info.ModTime()).Abs() < clockStep {
		return stamp{} // a second save could still leave the same size and time
	}
	return stamp{info: info}
}

func (s stamp) holds(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return s.missing && errors.Is(err, fs.ErrNotExist)
	}
	return s.info != nil && os.SameFile(s.info, info) && s.info.Size() == info.Size() &&
		s.info.ModTime().Equal(info.ModTime()) && s.info.Mode() == info.Mode()
}
