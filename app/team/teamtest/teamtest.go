// Package teamtest gives tests an admin's folder, and a lead who signs policies into it.
package teamtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/app/team"
	"gatehouse/internal/signature"
)

// Lead holds a key. Until it publishes, its Place has no team.
type Lead struct {
	Place team.Place

	t      testing.TB
	dir    string
	serial int
}

// New returns a lead with an empty folder.
func New(t testing.TB) *Lead {
	dir := t.TempDir()
	return &Lead{Place: team.At(filepath.Join(dir, "admin"), filepath.Join(dir, "seen")), t: t, dir: dir}
}

// Publish signs and installs a policy, to which the version and the next serial are added.
func (l *Lead) Publish(text string) {
	l.t.Helper()
	name := filepath.Join(l.dir, "lead")
	if l.serial++; l.serial == 1 {
		_, public, err := team.MakeKeys(name, func() (string, error) { return "", nil })
		l.must(err)
		l.must(os.Mkdir(l.Place.Folder, 0o755))
		l.must(os.Rename(public, filepath.Join(l.Place.Folder, team.KeyFile)))
	}
	key, err := signature.ReadPrivateKey(name+".key", nil)
	l.must(err)
	text = fmt.Sprintf("version = 1\nserial = %d\n%s\n", l.serial, text)
	signed, err := signature.Sign(key, strings.NewReader(text), "test")
	l.must(err)
	path := filepath.Join(l.Place.Folder, team.PolicyFile)
	l.must(os.WriteFile(path, []byte(text), 0o644))
	l.must(os.WriteFile(path+signature.Extension, signed, 0o644))
}

func (l *Lead) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
