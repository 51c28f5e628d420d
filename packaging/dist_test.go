//go:build dist

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// distFolder holds the release under test: DIST, or dist/ in the checkout.
func distFolder(t *testing.T) string {
	t.Helper()
	folder := os.Getenv("DIST")
	if folder == "" {
		folder = "dist"
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join("..", folder)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// artefactOf returns the one file in dist/ that matches a pattern. It skips the test if TARGETS leaves the target out.
func artefactOf(t *testing.T, targetName, pattern string) string {
	t.Helper()
	chosen, err := chooseTargets(strings.Fields(os.Getenv("TARGETS")))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range chosen {
		if c.name != targetName {
			continue
		}
		found, err := filepath.Glob(filepath.Join(distFolder(t), pattern))
		if err != nil || len(found) != 1 {
			t.Fatalf("want one %s in %s, found %q (%v). Run make dist-test", pattern, distFolder(t), found, err)
		}
		return found[0]
	}
	t.Skipf("%s is not among the targets", targetName)
	return ""
}
