package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	// Another version might pack the same files into other bytes.
	nfpmVersion = "2.48.0"

	openPGPKeyVariable      = "DIST_OPENPGP_KEY"
	openPGPPasswordVariable = "DIST_OPENPGP_PASSWORD"
	maintainerVariable      = "DIST_MAINTAINER"
	noMaintainer            = "Unnamed packager <packager@example.invalid>"

	linuxDescription = `guard between AI agents and your accounts
Gatehouse keeps the keys of your accounts away from AI agents, decides each
of their requests by your policy, asks you about the rest, and records what
was done. This package has the desktop app and the command line.`
)

var maintainerPattern = regexp.MustCompile(`^[^<>\pC]+ <[^<>@\s]+@[^<>@\s]+>$`)

// nfpmFields are a part of nfpm's configuration, which it reads as JSON too.
type nfpmFields = map[string]any

// A linuxPackage is a .deb or an .rpm in the making.
type linuxPackage struct {
	*release
	format     string
	maintainer string
	key        string // the path of the OpenPGP key; empty for none
	config     nfpmFields
	options    nfpmFields // the part of config that only this format has
}

// packageTarget takes what is special to a format: fill completes the configuration, and returns the file's name.
func packageTarget(format string, fill func(*linuxPackage, []file, sharedLibraries) (base string, err error)) target {
	return target{
		name: format, host: "linux", needs: []string{"tray"},
		check: func(r *release) error {
			p, err := r.newLinuxPackage(format)
			if err != nil {
				return err
			}
			// First, so that a failed download is not blamed on the key.
			if _, err := p.nfpm(); err != nil {
				return err
			}
			err = p.pack(filepath.Join(r.work, "empty."+format))
			if err != nil && p.key != "" {
				return fmt.Errorf("%s must name a secret key as `gpg --export-secret-keys` writes it, with any password in %s: %w",
					openPGPKeyVariable, openPGPPasswordVariable, err)
			}
			return err
		},
		build: func(r *release) error {
			p, err := r.newLinuxPackage(format)
			if err != nil {
				return err
			}
			files, err := r.linuxFiles()
			if err != nil {
				return err
			}
			tray, err := r.program("gatehouse-tray", "linux", runtime.GOARCH)
			if err != nil {
				return err
			}
			libraries, err := readSharedLibraries(tray)
			if err != nil {
				return err
			}
			base, err := fill(p, files, libraries)
			if err != nil {
				return err
			}
			return p.pack(r.name(base, "."+format, p.key != ""))
		},
	}
}

func (r *release) newLinuxPackage(format string) (p *linuxPackage, err error) {
	p = &linuxPackage{release: r, format: format, maintainer: cmp.Or(os.Getenv(maintainerVariable), noMaintainer), options: nfpmFields{}}
	if !maintainerPattern.MatchString(p.maintainer) {
		return nil, fmt.Errorf("%s must be a name and an address, like %q", maintainerVariable, noMaintainer)
	}
	if p.key, err = keyFile(openPGPKeyVariable); err != nil {
		return nil, err
	}
	if p.key != "" {
		p.options["signature"] = nfpmFields{"key_file": p.key}
	}
	p.config = nfpmFields{
		"name": "gatehouse", "arch": runtime.GOARCH, "version": r.version.linux(), "version_schema": "none",
		"maintainer": p.maintainer, "description": linuxDescription, "license": "Apache-2.0", "disable_globbing": true,
		"scripts": nfpmFields{"postremove": r.linuxSource("removed.sh")}, format: p.options,
	}
	return p, nil
}

// add puts a file or a folder under /usr. The kind is one of nfpm's types.
func (p *linuxPackage) add(f file, kind string) {
	contents, _ := p.config["contents"].([]nfpmFields)
	p.config["contents"] = append(contents, nfpmFields{
		"src": f.source, "dst": "/usr/" + f.name, "type": kind, "file_info": nfpmFields{"mode": f.mode(), "mtime": p.time},
	})
}

// scratch writes a file for nfpm to read.
func (p *linuxPackage) scratch(name string, content []byte) (string, error) {
	path := filepath.Join(p.work, p.format+"-"+name)
	return path, os.WriteFile(path, content, 0o644)
}

func (p *linuxPackage) scratchJSON(name string, value any) (string, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return p.scratch(name, content)
}

// changeNote is the changelog's one entry. The history is git's.
func (p *linuxPackage) changeNote() string { return "Built from commit " + p.version.commit + "." }

// nfpm returns that program's path, and builds it if need be.
func (p *linuxPackage) nfpm() (string, error) {
	install := p.command("sh", "scripts/tool.sh", "github.com/goreleaser/nfpm/v2/cmd/nfpm", nfpmVersion)
	install.Stderr = os.Stderr
	path, err := install.Output()
	if err != nil {
		return "", fmt.Errorf("nfpm could not be built, for the reason above. It needs the network the first time: %w", err)
	}
	return strings.TrimSpace(string(path)), nil
}

func (p *linuxPackage) pack(destination string) error {
	nfpm, err := p.nfpm()
	if err != nil {
		return err
	}
	config, err := p.scratchJSON("nfpm.json", p.config)
	if err != nil {
		return err
	}
	cmd := p.command(nfpm, "package", "--config", config, "--packager", p.format, "--target", destination)
	cmd.Env = append(cmd.Env, "NFPM_PASSPHRASE="+os.Getenv(openPGPPasswordVariable))
	_, err = output(cmd)
	return err
}
