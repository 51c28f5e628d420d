package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const debianLicence = `
Gatehouse is under the Apache License, Version 2.0, which is in
/usr/share/common-licenses/Apache-2.0. The licences of the libraries that are
built into it are in /usr/share/doc/gatehouse/THIRD-PARTY-LICENSES.txt.
`

func (p *linuxPackage) deb(files []file, libraries sharedLibraries) (base string, err error) {
	depends, err := libraries.deb()
	if err != nil {
		return "", err
	}
	p.config["section"], p.config["priority"] = "utils", "optional"
	p.config["depends"] = append(depends, "ca-certificates")
	p.config["recommends"] = []string{
		"gnome-keyring | kwallet6 | keepassxc",
		"chromium | chromium-browser | google-chrome-stable | microsoft-edge-stable",
		"xdg-utils",
	}
	for _, f := range files {
		f.name = strings.Replace(f.name, "zsh/site-functions", "zsh/vendor-completions", 1)
		if f.name != linuxDocs+"/LICENSE" { // every Debian has that text
			p.add(f, "file")
		}
	}
	p.add(file{name: "share/lintian/overrides/gatehouse", source: p.linuxSource("lintian-overrides")}, "file")
	return fmt.Sprintf("gatehouse_%s_%s", p.version, runtime.GOARCH), errors.Join(p.debCopyright(), p.debChangelog())
}

func (p *linuxPackage) debCopyright() error {
	notice, err := os.ReadFile(filepath.Join(p.root, "NOTICE"))
	if err != nil {
		return err
	}
	return p.addDocument("copyright", append(notice, debianLicence...))
}

func (p *linuxPackage) debChangelog() error {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	fmt.Fprintf(w, "gatehouse (%s) stable; urgency=medium\n\n  * %s\n\n -- %s  %s\n",
		p.version.linux(), p.changeNote(), p.maintainer, p.time.Format(time.RFC1123Z))
	return errors.Join(w.Close(), p.addDocument("changelog.gz", packed.Bytes()))
}

func (p *linuxPackage) addDocument(name string, content []byte) error {
	source, err := p.scratch(name, content)
	p.add(file{name: linuxDocs + "/" + name, source: source}, "file")
	return err
}
