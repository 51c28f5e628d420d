package main

import (
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

func TestAModuleShipsOnlyWithAKnownLicence(t *testing.T) {
	mit, apache := contentOf(t, "licenses/MIT.txt"), contentOf(t, "licenses/Apache-2.0.txt")
	for _, c := range []struct {
		files          map[string]string
		license, texts string
	}{
		{map[string]string{"README": mit, "license.go": mit}, "", ""},
		{map[string]string{"LICENSE": "All rights reserved."}, "", ""},
		{map[string]string{"NOTICE": apache, "a/LICENSE": mit}, "", ""},
		{map[string]string{"COPYING": "GNU GENERAL PUBLIC LICENSE", "LICENSE-MIT": mit}, "", ""},
		{map[string]string{"LICENSE": "Mozilla Public\nLicense 2.0, but for one file:\n" + mit}, "", ""},
		{map[string]string{"LICENSE": "SPDX-License-Identifier: MIT AND GPL-2.0-only\n" + mit}, "", ""},
		{map[string]string{"COPYING": contentOf(t, "licenses/libopenjpeg.txt")}, "BSD-2-Clause", "COPYING"},
		{map[string]string{"License": "SPDX-License-Identifier: MIT OR GPL-2.0-only\n" + mit}, "MIT OR GPL-2.0-only", "License"},
		{map[string]string{"LICENSE": apache, "LICENSE-MIT": strings.ReplaceAll(mit, "\n", "\r\n")}, "Apache-2.0 AND MIT", "LICENSE LICENSE-MIT"},
		{map[string]string{"LICENSE": mit, "NOTICE.txt": "n", "a/LICENSE_V8": apache, "unlinked/LICENSE": apache}, "MIT", "LICENSE NOTICE.txt a/LICENSE_V8"},
	} {
		top := t.TempDir()
		source := putFile(t, filepath.Join(top, "a", "b", "b.go"), "package b")
		for name, content := range c.files {
			putFile(t, filepath.Join(top, name), content)
		}
		linked := linkedPackages{"example.com/m/a/b": {filepath.Dir(source), "example.com/m", top}}
		p, err := linked.modulePart(&debug.Module{Path: "example.com/m", Version: "v2.0.0+incompatible"})
		if c.license == "" {
			if err == nil || !strings.Contains(err.Error(), "example.com/m v2.0.0") {
				t.Errorf("shipped as %q: %v", p.license, err)
			}
			continue
		}
		var names []string
		for _, text := range p.texts {
			names = append(names, text.name)
		}
		if err != nil || p.license != c.license || strings.Join(names, " ") != c.texts || p.purl != "pkg:golang/example.com/m@v2.0.0%2Bincompatible" {
			t.Errorf("got %s, %q in %q (%v), want %q in %q", p.purl, p.license, names, err, c.license, c.texts)
		}
	}
}

// This finds a new module's missing licence, or a bundle that an update moved, long before a release.
func TestAllThatTheProgramsLinkHasItsLicence(t *testing.T) {
	r, linked := &release{root: ".."}, linkedPackages{}
	info := &debug.BuildInfo{}
	for _, goos := range []string{"linux", "darwin", "windows"} { // the last has a bundle of its own
		info.Settings = []debug.BuildSetting{{Key: "GOOS", Value: goos}, {Key: "GOARCH", Value: "amd64"}, {Key: "CGO_ENABLED", Value: "1"}}
		for _, info.Path = range []string{"gatehouse/cmd/gatehouse", "gatehouse/cmd/gatehouse-tray"} {
			if err := r.listPackages(info, linked); err != nil {
				t.Fatal(err)
			}
		}
	}
	seen := map[string]bool{"gatehouse": true, standardLibrary: true}
	for _, p := range linked {
		if !seen[p.module] {
			seen[p.module] = true
			info.Deps = append(info.Deps, &debug.Module{Path: p.module})
		}
	}
	if _, err := linked.parts(info); err != nil {
		t.Error(err)
	}
	for _, b := range bundles {
		if _, ok := linked[b.in]; !ok {
			t.Errorf("%s is listed as part of %s, which no program links", b.name, b.in)
		}
	}
}
