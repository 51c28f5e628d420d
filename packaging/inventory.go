package main

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// A part is something of others' making that is in a program.
type part struct {
	name, version string
	purl          string // empty for what has no package of its own
	sum           string // as in go.sum
	license       string // an SPDX expression
	note          string
	texts         []licenseText
}

func (p part) title() string { return strings.TrimSpace(p.name + " " + p.version) }

// An inventory is what the programs of one artefact are made of.
type inventory struct {
	programs     []string
	goos, goarch string
	parts        []part // by name
}

func (r *release) inventory(programs []string) (inventory, error) {
	var all inventory
	builds := map[string]*debug.BuildInfo{}
	linked := linkedPackages{}
	for _, program := range programs {
		info, err := buildinfo.ReadFile(program)
		if err != nil {
			return all, err
		}
		builds[path.Base(info.Path)] = info
		all.goos, all.goarch = buildSetting(info, "GOOS"), buildSetting(info, "GOARCH")
		if err := r.listPackages(info, linked); err != nil {
			return all, err
		}
	}
	all.programs = slices.Sorted(maps.Keys(builds))
	parts := map[string]part{}
	for _, name := range all.programs {
		found, err := linked.parts(builds[name])
		if err != nil {
			return all, err
		}
		for _, p := range found {
			parts[p.title()] = p
		}
	}
	for _, title := range slices.Sorted(maps.Keys(parts)) {
		all.parts = append(all.parts, parts[title])
	}
	return all, nil
}

func buildSetting(info *debug.BuildInfo, key string) string {
	for _, setting := range info.Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// linkedPackages is keyed by import path. A binary names its modules, but not the packages that it takes from them.
type linkedPackages map[string]linkedPackage

type linkedPackage struct{ folder, module, moduleFolder string }

// standardLibrary is the module name by which advisories know Go itself.
const standardLibrary = "stdlib"

func (r *release) listPackages(info *debug.BuildInfo, into linkedPackages) error {
	format := "{{.ImportPath}}\t{{.Dir}}\t{{with .Module}}{{.Path}}\t{{.Dir}}{{else}}" + standardLibrary + "\t{{context.GOROOT}}{{end}}"
	listed, err := output(r.goCommand(buildSetting(info, "GOOS"), buildSetting(info, "GOARCH"), buildSetting(info, "CGO_ENABLED") == "1",
		"list", "-buildvcs=false", "-deps", "-f", format, info.Path))
	if err != nil {
		return err
	}
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) != 4 {
			return fmt.Errorf("go list printed a line that cannot be read: %q", line)
		}
		into[fields[0]] = linkedPackage{fields[1], fields[2], fields[3]}
	}
	return nil
}

// parts returns Go, the modules that a binary names, and what they bundle.
func (linked linkedPackages) parts(info *debug.BuildInfo) ([]part, error) {
	goVersion, _, _ := strings.Cut(strings.TrimPrefix(info.GoVersion, "go"), " ")
	toolchain := &debug.Module{Path: standardLibrary, Version: goVersion}
	var parts []part
	for _, module := range append([]*debug.Module{toolchain}, info.Deps...) {
		p, err := linked.modulePart(module)
		if err != nil {
			return nil, err
		}
		if module == toolchain {
			p.name = "Go"
		}
		parts = append(parts, p)
	}
	for _, b := range bundles {
		if host, ok := linked[b.in]; ok && (b.goos == "" || b.goos == buildSetting(info, "GOOS")) {
			p, err := b.part(host.folder)
			if err != nil {
				return nil, err
			}
			parts = append(parts, p)
		}
	}
	return parts, nil
}

// modulePart takes the licence files of a module's top folder, and of each folder on the way to a linked package.
func (linked linkedPackages) modulePart(module *debug.Module) (part, error) {
	top, folders := "", map[string]bool{".": true}
	for _, p := range linked {
		if p.module != module.Path {
			continue
		}
		top = p.moduleFolder
		inner, err := filepath.Rel(top, p.folder)
		if err != nil {
			return part{}, err
		}
		for inner = filepath.ToSlash(inner); !folders[inner]; inner = path.Dir(inner) {
			folders[inner] = true
		}
	}
	if top == "" {
		return part{}, fmt.Errorf("the program holds %s, but the checkout does not use it. Build again", module.Path)
	}
	if module.Replace != nil {
		module = module.Replace
	}
	p := part{name: module.Path, version: module.Version, sum: module.Sum, purl: purl("golang", module.Path, module.Version)}
	var err error
	if p.texts, err = findLicenseTexts(top, slices.Sorted(maps.Keys(folders))); err != nil {
		return p, err
	}
	if p.license = identifyLicense(p.texts); p.license == "" {
		return p, fmt.Errorf("no known licence was found for %s in %s, so it cannot be shipped. "+
			"Drop the module, or read its terms and add them to packaging/licenses.go", p.title(), top)
	}
	return p, nil
}
