package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// A file is one entry of an archive or a package. Nothing but its bytes is taken from the disk.
type file struct {
	name       string // inside the archive, with slashes
	source     string // on the disk
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// under returns the files moved into a folder.
func under(folder string, files []file) []file {
	moved := slices.Clone(files)
	for i := range moved {
		moved[i].name = path.Join(folder, moved[i].name)
	}
	return moved
}

// eachEntry visits the files, and the folders that lead to them, in the order of their names.
func eachEntry(files []file, visit func(name string, mode fs.FileMode, content []byte) error) error {
	entries := map[string]*file{}
	for _, f := range files {
		if entries[f.name] != nil {
			return fmt.Errorf("two files in one archive are named %s", f.name)
		}
		entries[f.name] = &f
		for folder := path.Dir(f.name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			entries[folder+"/"] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		mode, content := fs.ModeDir|0o755, []byte(nil)
		if f := entries[name]; f != nil {
			var err error
			if content, err = os.ReadFile(f.source); err != nil {
				return err
			}
			mode = f.mode()
		}
		if err := visit(name, mode, content); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) writeTarGz(destination string, files []file) error {
	return create(destination, func(w io.Writer) error {
		compressed := gzip.NewWriter(w)
		archive := tar.NewWriter(compressed)
		err := eachEntry(files, func(name string, mode fs.FileMode, content []byte) error {
			header := &tar.Header{Name: name, Mode: int64(mode.Perm()), Size: int64(len(content)), ModTime: r.time, Uname: "root", Gname: "root"}
			if err := archive.WriteHeader(header); err != nil {
				return err
			}
			_, err := archive.Write(content)
			return err
		})
		return errors.Join(err, archive.Close(), compressed.Close())
	})
}

func (r *release) writeZip(destination string, files []file) error {
	return create(destination, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		err := eachEntry(files, func(name string, mode fs.FileMode, content []byte) error {
			header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: r.time}
			header.SetMode(mode)
			entry, err := archive.CreateHeader(header)
			if err != nil {
				return err
			}
			_, err = entry.Write(content)
			return err
		})
		return errors.Join(err, archive.Close())
	})
}

func create(destination string, write func(io.Writer) error) error {
	f, err := os.Create(destination)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}
