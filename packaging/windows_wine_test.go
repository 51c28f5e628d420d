//go:build dist

package main

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// wine is a Windows machine of one test's own.
type wine struct {
	t     *testing.T
	drive string // C:
	env   []string
}

func newWine(t *testing.T) *wine {
	t.Helper()
	prefix := t.TempDir()
	w := &wine{t: t, drive: filepath.Join(prefix, "drive_c"), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "WINEPREFIX=" + prefix, "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree=;mshtml=;winemenubuilder.exe=", `GATEHOUSE_HOME=C:\home`,
	}}
	w.check(exec.Command("sh", "../scripts/need.sh", "mingw", "msi", "wine").Run())
	t.Cleanup(w.shutDown)
	w.host("", "wineserver", "--persistent=300") // so that no command waits for Wine to start
	if said, exit := w.host("", "sh", "windows/wine/prepare.sh"); exit != 0 {
		t.Fatalf("prepare.sh exited with %d:\n%s", exit, said)
	}
	return w
}

// shutDown ends the server and the programs of this prefix alone.
func (w *wine) shutDown() {
	w.host("", "wineserver", "--kill")
	w.host("", "wineserver", "--wait")
}

func (w *wine) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// host runs a program of this system. Its output goes to a file, since Wine's services would hold a pipe open.
func (w *wine) host(stdin, program string, args ...string) (said string, exit int) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	log, err := os.CreateTemp("", "gatehouse-wine-")
	w.check(err)
	defer os.Remove(log.Name())
	defer log.Close()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.env, strings.NewReader(stdin), log, log
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	content, err := os.ReadFile(log.Name())
	w.check(err)
	return string(content), cmd.ProcessState.ExitCode()
}

// expect runs a Windows program, which must exit with a code and say a text.
func (w *wine) expect(exit int, text, stdin string, args ...string) string {
	w.t.Helper()
	said, got := w.host(stdin, "wine", args...)
	if got != exit || !strings.Contains(said, text) {
		w.t.Fatalf("%q exited with %d, want %d and %q:\n%s", args, got, exit, text, said)
	}
	return said
}

// registry returns all that is under a key, which may be missing.
func (w *wine) registry(key string) string {
	said, _ := w.host("", "wine", "reg", "query", key, "/s")
	return said
}

func (w *wine) write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.drive, name)
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(text), 0o600))
}

func (w *wine) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.drive, name))
	return err == nil
}

// unzippedFolder unpacks an archive, and returns the one folder in it.
func unzippedFolder(t *testing.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	folder := t.TempDir()
	if err := os.CopyFS(folder, archive); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(folder, archive.File[0].Name)
}

// withShop describes a service on loopback, and returns what lists the requests that it has had.
func (w *wine) withShop() (received func() []string) {
	var mu sync.Mutex
	var requests []string
	shop := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r.Method+" "+r.Header.Get("Authorization"))
		_, _ = fmt.Fprint(reply, "you sent "+r.Header.Get("Authorization"))
	}))
	w.t.Cleanup(shop.Close)
	w.write("home/services/shop.toml", fmt.Sprintf("version = 1\r\ntitle = \"Shop\"\r\norigins = [%q]\r\nreads = [\"GET /**\"]\r\n"+
		"[auth]\r\ntype = \"key\"\r\nheaders = { Authorization = \"Bearer {key}\" }\r\n", shop.URL))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		taken := requests
		requests = nil
		return taken
	}
}

func TestTheWindowsCLIUnderWine(t *testing.T) {
	cli := filepath.Join(unzippedFolder(t, artefactOf(t, "cli-windows-amd64", "gatehouse-cli-*-windows-amd64*.zip")), "gatehouse.exe")
	w := newWine(t)
	received := w.withShop()
	w.write("read.js", `return await (await api.fetch_with_oauth("shop", "/orders")).text()`)
	w.write("write.js", `await api.fetch_with_oauth("shop", "/orders", {method: "POST", body: "{}"})`)
	credentials := func() int {
		return strings.Count(w.registry(`HKCU\Software\Wine\Credential Manager`), "Generic: gatehouse")
	}
	const start = "sk-7f3a9c1e5b2d8064"

	// One item holds 2,560 bytes, so the second key must be split.
	for i, key := range []string{start, start + strings.Repeat("0123456789", 400)} {
		w.expect(0, "Windows Credential Manager", `{"key":"`+key+`"}`, cli, "connect", "shop", "--stdin", "--policy", "default")
		if count := credentials(); count == 0 || (count > 1) != (i > 0) {
			t.Errorf("a key of %d bytes is in %d items of the Credential Manager", len(key), count)
		}
		seen := w.expect(0, "you sent Bearer [masked]", "", cli, "run", `C:\read.js`, "--unattended")
		seen += w.expect(3, "", "", cli, "run", `C:\write.js`, "--unattended")
		if got := received(); !slices.Equal(got, []string{"GET Bearer " + key}) {
			t.Errorf("want the read alone, with the key; the shop received %q", got)
		}
		if seen += w.expect(0, "/orders", "", cli, "log", "--json"); strings.Contains(seen, start) {
			t.Errorf("the script or the journal holds the key:\n%s", seen)
		}
	}
	w.check(filepath.WalkDir(filepath.Join(w.drive, "home"), func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), start) {
			t.Errorf("the key is in %s", path)
		}
		return err
	}))
	w.expect(0, "", "", cli, "log", "verify")
	w.expect(0, "Job object", "", cli, "doctor")

	w.expect(0, "", "", cli, "disconnect", "shop")
	said, exit := w.host("", "wine", cli, "run", `C:\read.js`, "--unattended")
	if got, count := received(), credentials(); exit == 0 || !strings.Contains(said, "connect shop") || len(got) > 0 || count > 0 {
		t.Errorf("after disconnect, %d items are left, the shop received %q, and run exited with %d:\n%s", count, got, exit, said)
	}
	w.expect(0, "Nothing got through", "", cli, "demo", "--unattended")
}
