package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A release is one run of `make dist`. Its folders are absolute paths.
type release struct {
	version version
	time    time.Time // the commit's, in UTC: the only time that an artefact may hold
	root    string    // the checkout
	work    string    // scratch space, removed at the end
	out     string    // where artefacts are written; it starts empty and becomes dist
	dist    string

	programs map[string]bool // the paths of those already built
	sign     signer          // nil without a key
}

func newRelease(root, dist string) (r *release, err error) {
	r = &release{programs: map[string]bool{}}
	if r.root, err = filepath.Abs(root); err != nil {
		return nil, err
	}
	if r.dist, err = filepath.Abs(dist); err != nil {
		return nil, err
	}
	if r.version, r.time, err = readVersion(r.root); err != nil {
		return nil, err
	}
	if r.sign, err = readSigner(); err != nil {
		return nil, err
	}
	if r.out, err = stage(r.dist); err != nil {
		return nil, err
	}
	r.work, err = os.MkdirTemp("", "gatehouse-dist-")
	return r, err
}

func (r *release) close() {
	os.RemoveAll(r.work)
	os.RemoveAll(r.out)
}

// base is the usual start of a file's name: gatehouse-cli-1.2.0-macos-arm64.
func (r *release) base(product, goos, goarch string) string {
	return strings.Join([]string{product, r.version.String(), systemName(goos), goarch}, "-")
}

const unsignedMark = "-unsigned"

// name returns the path to write an artefact to. The extension has its dot. For a kind of
// file that holds no signature of its own, signed is r.signsChecksums().
func (r *release) name(base, extension string, signed bool) string {
	if !signed {
		base += unsignedMark
	}
	return filepath.Join(r.out, base+extension)
}

// command prepares a tool to run in the checkout, with the commit's time and a fixed zone and locale.
// It does not inherit the keys' passwords.
func (r *release) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.root
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == minisignPasswordVariable || name == openPGPPasswordVariable
	})
	cmd.Env = append(cmd.Env, "SOURCE_DATE_EPOCH="+strconv.FormatInt(r.time.Unix(), 10), "TZ=UTC", "LC_ALL=C.UTF-8")
	return cmd
}

// output runs a command and returns what it printed. An error holds its complaints.
func output(cmd *exec.Cmd) (string, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		said := strings.TrimSpace(string(printed) + complaints.String())
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, said)
	}
	return string(printed), nil
}

// inTurn runs commands until one fails.
func (r *release) inTurn(commands ...[]string) error {
	for _, words := range commands {
		if _, err := output(r.command(words[0], words[1:]...)); err != nil {
			return err
		}
	}
	return nil
}
