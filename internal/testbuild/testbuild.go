// Package testbuild compiles Gatehouse's programs for checks. Such a program looks for a
// team policy beside itself, and never in the developer's system folder. No release is built so.
package testbuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// Program is one build.
type Program struct {
	// Root is the module's folder, and Name one of those in its cmd.
	Root, Name string
	// Output is the absolute path to write.
	Output string
	// Overlay maps source files, which need not exist, to those that stand in for them.
	// A path that is not absolute begins at Root.
	Overlay map[string]string
	// Link is more flags for the linker.
	Link string
	// Race implies CGO.
	CGO, Race bool
}

// Build compiles the program.
func (p Program) Build(ctx context.Context) error {
	args := []string{"build", "-o", p.Output, "-ldflags=-s -w -X gatehouse/app/team.besideProgram=team " + p.Link}
	if p.Overlay != nil {
		list, err := os.CreateTemp("", "overlay-*.json")
		if err != nil {
			return err
		}
		defer os.Remove(list.Name())
		if err := errors.Join(json.NewEncoder(list).Encode(map[string]any{"Replace": p.Overlay}), list.Close()); err != nil {
			return err
		}
		args = append(args, "-overlay", list.Name())
	}
	if p.Race {
		args = append(args, "-race")
	}
	cgo := "CGO_ENABLED=0"
	if p.CGO || p.Race {
		cgo = "CGO_ENABLED=1"
	}
	command := exec.CommandContext(ctx, "go", append(args, "./cmd/"+p.Name)...)
	command.Dir, command.Env = p.Root, append(os.Environ(), cgo)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", p.Name, err, out)
	}
	return nil
}
