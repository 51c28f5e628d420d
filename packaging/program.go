package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

// program builds cmd/NAME, once, and returns its path. Other targets share that file: sign a copy.
func (r *release) program(name, goos, goarch string) (string, error) {
	path := filepath.Join(r.work, "programs", goos+"-"+goarch, name)
	if goos == "windows" {
		path += ".exe"
	}
	if r.programs[path] {
		return path, nil
	}
	fmt.Printf("  building %s for %s/%s\n", name, goos, goarch)
	ldflags := "-s -w -X gatehouse/internal/version.Version=" + r.version.String()
	// The build's ID covers the tools and their flags, scratch paths too. But the linker makes
	// a Mach-O's UUID from it, and macOS 26 starts no program without one.
	if goos != "darwin" {
		ldflags += " -buildid="
	}
	if name == "gatehouse-tray" && goos == "windows" {
		flags, err := r.windowsTrayFlags()
		if err != nil {
			return "", err
		}
		ldflags += flags
	}
	build := r.goCommand(goos, goarch, name == "gatehouse-tray",
		"build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", path, "./cmd/"+name)
	if _, err := output(build); err != nil {
		return "", err
	}
	r.programs[path] = true
	return path, nil
}

// goCommand overrides the settings by which one person's Go would build other bytes than another's.
func (r *release) goCommand(goos, goarch string, cgo bool, args ...string) *exec.Cmd {
	cmd := r.command("go", args...)
	cmd.Env = append(cmd.Env, "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0",
		"GOWORK=off", "GOEXPERIMENT=", "GOFIPS140=off", "GOFLAGS=-tags=", "CGO_ENABLED=0",
		"CGO_CFLAGS=", "CGO_CPPFLAGS=", "CGO_CXXFLAGS=", "CGO_LDFLAGS=")
	if goos == "linux" {
		cmd.Env = append(cmd.Env, "GOFLAGS=-tags=netgo,osusergo")
	}
	if cgo {
		cmd.Env = append(cmd.Env, "CGO_ENABLED=1")
	}
	if cgo && goos == "windows" && runtime.GOOS != "windows" {
		cmd.Env = append(cmd.Env, "CC=x86_64-w64-mingw32-gcc")
	}
	return cmd
}
