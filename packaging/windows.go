package main

import "path/filepath"

var (
	windowsZipTarget = target{name: "zip", needs: []string{"mingw"}, check: (*release).checkAuthenticode, build: (*release).windowsZip}
	msiTarget        = target{name: "msi", needs: []string{"mingw", "msi"}, check: (*release).checkAuthenticode, build: (*release).msi}
)

func windowsCLITarget(goarch string) target {
	return target{
		name: "cli-windows-" + goarch, check: (*release).checkAuthenticode,
		build: func(r *release) error { return r.zipForWindows("gatehouse-cli", goarch, "gatehouse") },
	}
}

func (r *release) windowsZip() error {
	return r.zipForWindows("gatehouse", "amd64", "gatehouse", "gatehouse-tray")
}

func (r *release) zipForWindows(product, goarch string, programs ...string) error {
	files, err := r.windowsFiles(goarch, programs...)
	if err != nil {
		return err
	}
	base := r.base(product, "windows", goarch)
	return r.writeZip(r.name(base, ".zip", signsAuthenticode()), under(base, files))
}

// windowsFiles returns the named programs, signed if there is a key, and their documents.
func (r *release) windowsFiles(goarch string, names ...string) ([]file, error) {
	var files []file
	var programs []string
	for _, name := range names {
		program, err := r.program(name, "windows", goarch)
		if err != nil {
			return nil, err
		}
		signed, err := r.authenticode(program)
		if err != nil {
			return nil, err
		}
		programs = append(programs, signed)
		files = append(files, file{name: filepath.Base(program), source: signed, executable: true})
	}
	documents, err := r.documents(programs...)
	return append(files, documents...), err
}
