// Package browsertest gives tests a real Chrome.
package browsertest

import (
	"os"
	"testing"

	"gatehouse/browser/chrome"
)

// Path returns the installed browser. With none it skips the test, unless all tests must run.
func Path(t testing.TB) string {
	t.Helper()
	path, err := chrome.Find("")
	if err != nil && os.Getenv("GATEHOUSE_TEST_ALL") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// LoopbackOnly keeps a browser that has no boundary from reaching past this
// machine. Any name that ends in .test is 127.0.0.1, so a test can have several sites.
var LoopbackOnly = []string{"--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server"}

// Start runs a browser with those flags until the test ends.
func Start(t testing.TB, flags ...string) *chrome.Process {
	t.Helper()
	path := Path(t)
	dir, err := chrome.NewDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	process, err := chrome.Start(t.Context(), chrome.Options{Path: path, Dir: dir, Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Close)
	return process
}
