package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const linuxDocs = "share/doc/gatehouse"

var linuxTarTarget = target{name: "tar", host: "linux", needs: []string{"tray"}, build: (*release).linuxTar}

// linuxTar holds the installer that `make install` uses.
func (r *release) linuxTar() error {
	files, err := r.linuxFiles()
	if err != nil {
		return err
	}
	files = append(files, file{name: "install.sh", source: r.linuxSource("install.sh"), executable: true})
	base := r.base("gatehouse", "linux", runtime.GOARCH)
	return r.writeTarGz(r.name(base, ".tar.gz", r.signsChecksums()), under(base, files))
}

func (r *release) linuxSource(name string) string {
	return filepath.Join(r.root, "packaging", "linux", name)
}

// linuxFiles is the desktop app as it lies under a prefix. It needs cgo, so it is for this machine's processor.
func (r *release) linuxFiles() ([]file, error) {
	cli, err := r.program("gatehouse", "linux", runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	tray, err := r.program("gatehouse-tray", "linux", runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(r.work, "linux")
	if _, err := os.Stat(folder); err != nil {
		if _, err := output(r.goCommand("linux", runtime.GOARCH, false, "run", "./packaging/linux/stage", cli, tray, folder)); err != nil {
			return nil, err
		}
	}
	files, err := r.documents(cli, tray)
	if err != nil {
		return nil, err
	}
	files = under(linuxDocs, files)
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.ContainsFunc(files, func(f file) bool { return f.name == name }) {
			files = append(files, file{name: name, source: filepath.Join(folder, name), executable: filepath.Dir(name) == "bin"})
		}
		return err
	})
	return files, err
}
