package main

import (
	"debug/elf"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// loadedByGLFW are the libraries that the window opens as it starts, which no header names.
var loadedByGLFW = []string{
	"libX11-xcb.so.1", "libXcursor.so.1", "libXi.so.6", "libXinerama.so.1", "libXrandr.so.2", "libXrender.so.1", "libXxf86vm.so.1",
}

var debianPackages = map[string]string{
	"libc.so.6": "libc6", "libm.so.6": "libc6", "libdl.so.2": "libc6", "libpthread.so.0": "libc6", "librt.so.1": "libc6",
	"libresolv.so.2": "libc6", "ld-linux-x86-64.so.2": "libc6", "ld-linux-aarch64.so.1": "libc6",
	"libGL.so.1": "libgl1", "libGLESv2.so.2": "libgles2", "libEGL.so.1": "libegl1",
	"libX11.so.6": "libx11-6", "libX11-xcb.so.1": "libx11-xcb1", "libXcursor.so.1": "libxcursor1", "libXi.so.6": "libxi6",
	"libXinerama.so.1": "libxinerama1", "libXrandr.so.2": "libxrandr2", "libXrender.so.1": "libxrender1", "libXxf86vm.so.1": "libxxf86vm1",
}

// sharedLibraries are what the desktop app needs of the system.
type sharedLibraries struct {
	names []string
	glibc string // the oldest that will do
}

func readSharedLibraries(program string) (libraries sharedLibraries, err error) {
	f, err := elf.Open(program)
	if err != nil {
		return libraries, err
	}
	defer f.Close()
	linked, err := f.ImportedLibraries()
	if err != nil {
		return libraries, err
	}
	needs, err := f.DynamicVersionNeeds()
	if err != nil {
		return libraries, err
	}
	var versions []string
	for _, library := range needs {
		for _, need := range library.Needs {
			versions = append(versions, need.Dep)
		}
	}
	libraries = sharedLibraries{sortedSet(append(linked, loadedByGLFW...)), newestGlibc(versions)}
	if libraries.glibc == "" {
		return libraries, fmt.Errorf("%s is not linked with glibc; build the packages on a system that has it", program)
	}
	return libraries, nil
}

// newestGlibc takes the versions of symbols, such as GLIBC_2.34.
func newestGlibc(versions []string) (newest string) {
	var highest []int
	for _, version := range versions {
		text, ok := strings.CutPrefix(version, "GLIBC_")
		var numbers []int
		for part := range strings.SplitSeq(text, ".") {
			number, err := strconv.Atoi(part)
			numbers, ok = append(numbers, number), ok && err == nil
		}
		if ok && slices.Compare(numbers, highest) > 0 {
			highest, newest = numbers, text
		}
	}
	return newest
}

func (l sharedLibraries) deb() ([]string, error) {
	var packages []string
	for _, library := range l.names {
		switch name := debianPackages[library]; name {
		case "":
			return nil, fmt.Errorf("the desktop app needs %s: add its Debian package to packaging/linuxlibraries.go", library)
		case "libc6":
			packages = append(packages, "libc6 (>= "+l.glibc+")")
		default:
			packages = append(packages, name)
		}
	}
	return sortedSet(packages), nil
}

// rpm names the libraries themselves, since Fedora and openSUSE name their packages differently.
func (l sharedLibraries) rpm() []string {
	requires := []string{"libc.so.6(GLIBC_" + l.glibc + ")(64bit)"}
	for _, library := range l.names {
		requires = append(requires, library+"()(64bit)")
	}
	return requires
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
