package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A target is one thing that `make dist TARGETS=…` can name.
type target struct {
	name  string
	host  string               // the only system that can build it; empty for any
	needs []string             // groups of scripts/need.sh
	check func(*release) error // optional; tries its keys before anything is built
	build func(*release) error
}

var targets = []target{
	cliTarget("linux", "amd64"),
	cliTarget("linux", "arm64"),
	cliTarget("darwin", "amd64"),
	cliTarget("darwin", "arm64"),
	windowsCLITarget("amd64"),
	windowsCLITarget("arm64"),
	windowsZipTarget,
	msiTarget,
	packageTarget("deb", (*linuxPackage).deb),
	packageTarget("rpm", (*linuxPackage).rpm),
	linuxTarTarget,
	{name: "dmg", host: "darwin", check: (*release).checkMacOS, build: (*release).dmg},
}

func (t target) buildsHere() bool { return t.host == "" || t.host == runtime.GOOS }

// isNamed also takes a name's first words, so that "cli" and "cli-linux" name several.
func (t target) isNamed(name string) bool {
	return t.name == name || strings.HasPrefix(t.name, name+"-")
}

// chooseTargets takes no names to mean all that this system can build.
func chooseTargets(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(targets, func(t target) bool { return t.isNamed(name) }) {
			return nil, fmt.Errorf("there is no target named %q. TARGETS can name: %s", name, targetNames())
		}
	}
	var chosen []target
	for _, t := range targets {
		named := slices.ContainsFunc(names, t.isNamed)
		if named && !t.buildsHere() {
			return nil, fmt.Errorf("%s can be built only on %s", t.name, systemName(t.host))
		}
		if named || len(names) == 0 && t.buildsHere() {
			chosen = append(chosen, t)
		}
	}
	return chosen, nil
}

func targetNames() string {
	var names []string
	for _, t := range targets {
		names = append(names, t.name)
	}
	return strings.Join(names, " ")
}

func systemName(goos string) string {
	if goos == "darwin" {
		return "macos"
	}
	return goos
}
