// Command services rewrites the generated parts of a built-in service's file
// from the vendor's API description. Run it from the repository's root:
//
//	go run ./scripts/services NAME DESCRIPTION...
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gatehouse/internal/atomicfile"
)

func main() {
	if len(os.Args) < 3 || vendors[os.Args[1]] == nil {
		fmt.Fprintf(os.Stderr, "usage: go run ./scripts/services NAME DESCRIPTION...\nNAME is one of %q\n", slices.Sorted(maps.Keys(vendors)))
		os.Exit(2)
	}
	name := os.Args[1]
	if err := regenerate(filepath.Join("policies", "services", name+".toml"), vendors[name], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "services:", err)
		os.Exit(1)
	}
}

// regenerate leaves the file as it was if anything is wrong.
func regenerate(file string, read vendor, descriptions []string) error {
	var operations []operation
	for _, path := range descriptions {
		root, err := openDescription(path)
		if err != nil {
			return err
		}
		operations = append(operations, read(root)...)
		if root.files.err != nil {
			return root.files.err
		}
	}
	if len(operations) == 0 {
		return errors.New("found no operations; is this the description that the service's file names?")
	}
	before, err := os.ReadFile(filepath.Clean(file))
	if err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	after, err := render(string(before), operations)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return atomicfile.Write(file, []byte(after))
}
