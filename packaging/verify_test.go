//go:build dist

package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A download is a copy of dist/, with the two ways in which a colleague would check it.
type download struct {
	*testing.T
	folder, key, gatehouse string
}

func (d download) accepts(cmd *exec.Cmd) bool {
	d.Helper()
	cmd.Dir = d.folder
	cmd.Env = append(os.Environ(), "GATEHOUSE_HOME="+d.TempDir())
	_, err := output(cmd)
	if exit, refused := errors.AsType[*exec.ExitError](err); err != nil && (!refused || exit.ExitCode() < 1) {
		d.Fatal(err)
	}
	return err == nil
}

func (d download) expect(want bool, name, state string) {
	d.Helper()
	if got := d.accepts(exec.Command(d.gatehouse, "verify", name, "--key", d.key)); got != want {
		d.Errorf("%s, %s: gatehouse verify accepts it: %t", name, state, got)
	}
	byHand := exec.Command("sh", "-c", `minisign -V -p "$1" -m SHA256SUMS && grep -Fx "$(sha256sum "$2")" SHA256SUMS`, "sh", d.key, name)
	if got := d.accepts(byHand); got != want {
		d.Errorf("%s, %s: minisign and sha256sum accept it: %t", name, state, got)
	}
}

// whileChanged calls check with one byte of a file changed.
func (d download) whileChanged(name string, offset int, check func()) {
	d.Helper()
	f, err := os.OpenFile(filepath.Join(d.folder, name), os.O_RDWR, 0)
	if err != nil {
		d.Fatal(err)
	}
	defer f.Close()
	flip := func() {
		b := make([]byte, 1)
		_, readErr := f.ReadAt(b, int64(offset))
		_, writeErr := f.WriteAt([]byte{b[0] ^ 1}, int64(offset))
		if err := errors.Join(readErr, writeErr); err != nil {
			d.Fatal(err)
		}
	}
	flip()
	check()
	flip()
}

func (d download) read(name string) string { return contentOf(d.T, filepath.Join(d.folder, name)) }

func TestOneChangedByteFailsVerification(t *testing.T) {
	d := download{T: t, folder: t.TempDir(), key: os.Getenv("DIST_TEST_PUBLIC_KEY")}
	if d.key == "" {
		t.Fatal("DIST_TEST_PUBLIC_KEY names no key. Run make dist-test")
	}
	builder := &release{root: "..", work: t.TempDir(), programs: map[string]bool{}}
	var err error
	if d.gatehouse, err = builder.program("gatehouse", runtime.GOOS, runtime.GOARCH); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(d.folder, os.DirFS(distFolder(t))); err != nil {
		t.Fatal(err)
	}
	names, _, err := checksums(d.folder)
	if err != nil || len(names) < 3 {
		t.Fatalf("dist holds %q (%v)", names, err)
	}
	list, signed := d.read("SHA256SUMS"), d.read("SHA256SUMS.minisig")
	inSignature := map[string]int{
		"the signature":           strings.Index(signed, "\n") + 40,
		"the trusted comment":     strings.Index(signed, "\ntrusted comment: ") + 20,
		"the comment's signature": len(signed) - 20,
	}
	random := rand.New(rand.NewPCG(1, 8))
	for _, name := range names {
		if strings.HasPrefix(name, checksumsName) {
			continue
		}
		d.expect(true, name, "as built")
		size := len(d.read(name))
		for _, offset := range []int{0, random.IntN(size), size - 1} {
			d.whileChanged(name, offset, func() { d.expect(false, name, "changed") })
		}
		d.whileChanged("SHA256SUMS", random.IntN(len(list)), func() { d.expect(false, name, "with the list changed") })
		for what, offset := range inSignature {
			d.whileChanged("SHA256SUMS.minisig", offset, func() { d.expect(false, name, "with "+what+" changed") })
		}
		d.expect(true, name, "restored")
	}
}
