// Package npmtest installs the npm packages that tests run against.
package npmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Install puts packages, each at a pinned version, into a folder of the checkout's
// .tools, once, and returns its node_modules. With no npm it skips the test,
// unless all tests must run.
func Install(t testing.TB, folder string, packages ...string) string {
	t.Helper()
	if _, err := exec.LookPath("npm"); err != nil && os.Getenv("GATEHOUSE_TEST_ALL") != "" {
		t.Fatal("npm is not installed; `make test` installs it")
	} else if err != nil {
		t.Skip("npm is not installed")
	}
	dir := filepath.Join(checkout(t), ".tools", folder)
	stamp, want := filepath.Join(dir, "installed"), strings.Join(packages, " ")
	if have, _ := os.ReadFile(stamp); string(have) != want {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		args := append([]string{"install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"}, packages...)
		if out, err := exec.Command("npm", args...).CombinedOutput(); err != nil {
			t.Fatalf("npm install %s: %v\n%s", want, err, out)
		}
		if err := os.WriteFile(stamp, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "node_modules")
}

// checkout returns the nearest folder with a go.mod, from the test's own upward.
func checkout(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
	}
	t.Fatalf("found no go.mod above the test's folder (%v)", err)
	return ""
}
