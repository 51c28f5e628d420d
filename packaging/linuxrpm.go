package main

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

var rpmProcessors = strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64")

func (p *linuxPackage) rpm(files []file, libraries sharedLibraries) (base string, err error) {
	p.options["buildhost"] = "localhost" // or it would be this machine's name
	p.options["summary"] = "Guard between AI agents and your accounts"
	_, p.config["description"], _ = strings.Cut(linuxDescription, "\n")
	p.config["depends"] = append(libraries.rpm(), "ca-certificates")
	p.config["recommends"] = []string{
		"(gnome-keyring or kf6-kwallet or keepassxc)",
		"(chromium or google-chrome-stable or microsoft-edge-stable)",
		"xdg-utils",
	}
	p.add(file{name: linuxDocs, executable: true}, "dir")
	for _, f := range files {
		switch {
		case path.Dir(f.name) == linuxDocs && path.Ext(f.name) != ".json":
			p.add(f, "license")
		case path.Dir(f.name) == linuxDocs || strings.HasPrefix(f.name, "share/man/"):
			p.add(f, "doc")
		default:
			p.add(f, "file")
		}
	}
	p.config["changelog"], err = p.scratchJSON("changelog.json", []nfpmFields{{
		"semver": p.version.linux() + "-1", "date": p.time, "packager": p.maintainer, "changes": []nfpmFields{{"note": p.changeNote()}},
	}})
	return fmt.Sprintf("gatehouse-%s-1.%s", p.version, rpmProcessors.Replace(runtime.GOARCH)), err
}
