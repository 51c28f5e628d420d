package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"gatehouse/internal/testbuild"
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
	program = filepath.Join(dir, "gatehouse.exe")
	return program, testbuild.Program{Root: root, Name: "gatehouse", Output: program, Overlay: replace}.Build(ctx)
}
