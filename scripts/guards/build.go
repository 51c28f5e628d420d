package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// build makes, in dir, a gatehouse that can run without any one of these guards.
func build(ctx context.Context, root, dir string, table []guard) (program string, err error) {
	files, err := overlay(root, table)
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for name, source := range files {
		replace[name] = filepath.Join(dir, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[name], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	list, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "gatehouse.exe")
	data, err := json.Marshal(map[string]any{"Replace": replace})
	if err = errors.Join(err, os.WriteFile(list, data, 0o600)); err != nil {
		return "", err
	}
	// As in the end-to-end tests, a team policy on the developer's machine has no say.
	command := exec.CommandContext(ctx, "go", "build", "-overlay", list, "-o", program,
		"-ldflags=-s -w -X gatehouse/app/team.besideProgram=team", "./cmd/gatehouse")
	command.Dir, command.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build gatehouse: %w\n%s", err, out)
	}
	return program, nil
}
