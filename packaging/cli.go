package main

import "path/filepath"

// cliTarget is the command line alone, for machines without a desktop.
func cliTarget(goos, goarch string) target {
	return target{
		name:  "cli-" + systemName(goos) + "-" + goarch,
		build: func(r *release) error { return r.archiveCLI(goos, goarch) },
	}
}

func (r *release) archiveCLI(goos, goarch string) error {
	program, err := r.program("gatehouse", goos, goarch)
	if err != nil {
		return err
	}
	files, err := r.documents(program)
	if err != nil {
		return err
	}
	files = append(files, file{name: filepath.Base(program), source: program, executable: true})
	base := r.base("gatehouse-cli", goos, goarch)
	return r.writeTarGz(r.name(base, ".tar.gz", r.signsChecksums()), under(base, files))
}
