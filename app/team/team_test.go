package team

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gatehouse/app/home"
	"gatehouse/internal/signature"
	"gatehouse/policies"
)

// rig is a lead with a key, and a machine that has its public half.
type rig struct {
	t     *testing.T
	place Place
	key   signature.PrivateKey
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noPassword() (string, error) { return "", nil }

func newRig(t *testing.T) *rig {
	dir := t.TempDir()
	r := &rig{t: t, place: At(filepath.Join(dir, "admin"), filepath.Join(dir, "account"), filepath.Join(dir, "home"))}
	must(t, os.Mkdir(r.place.Folder, 0o755))
	private, public, err := MakeKeys(filepath.Join(dir, "lead"), noPassword)
	must(t, err)
	must(t, os.Rename(public, r.place.path(KeyFile)))
	r.key, err = signature.ReadPrivateKey(private, nil)
	must(t, err)
	return r
}

func policy(serial int, name string) string {
	return fmt.Sprintf("version = 1\nserial = %d\nname = %q\n", serial, name)
}

func (r *rig) sign(text string) signed {
	sig, err := signature.Sign(r.key, strings.NewReader(text), "test")
	must(r.t, err)
	return signed{Policy: []byte(text), Signature: sig}
}

func (r *rig) write(name, text string) {
	must(r.t, os.WriteFile(r.place.path(name), []byte(text), 0o644))
}

func (r *rig) install(s signed) {
	r.write(PolicyFile, string(s.Policy))
	r.write(PolicyFile+signature.Extension, string(s.Signature))
}

// read is what a new process would find.
func (r *rig) read() Status { return Open(r.place).Read() }

func wantInForce(t *testing.T, got Status, serial int64, problem string) {
	t.Helper()
	if got.State != InForce || got.Ceiling.Serial != serial || !strings.Contains(got.Problem, problem) || problem == "" && got.Problem != "" {
		t.Errorf("want serial %d in force with the problem %q, got %+v", serial, problem, got)
	}
}

func wantClosed(t *testing.T, got Status, cause string) {
	t.Helper()
	if got.State != Closed || !strings.Contains(got.Ceiling.Closed, cause) {
		t.Errorf("want it closed for %q, got %+v", cause, got)
	}
}

func TestNoFolderOrAnEmptyOneIsNoTeam(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ".DS_Store"), nil, 0o600))
	for _, place := range []Place{{}, At(dir), At(filepath.Join(dir, "none"))} {
		if got := Open(place).Read(); got.State != None || got.Ceiling != nil {
			t.Errorf("%s: got %+v", place.Folder, got)
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "teem.toml"), nil, 0o600))
	wantClosed(t, Open(At(dir)).Read(), "team.pub is missing")
}

func TestATestProgramNeverReadsTheSystemsFolder(t *testing.T) {
	if got := System(home.Home{}).Folder; got != "" {
		t.Errorf("it reads %s", got)
	}
}

func TestEachFaultCloses(t *testing.T) {
	remove := func(name string) func(*rig) { return func(r *rig) { must(r.t, os.Remove(r.place.path(name))) } }
	write := func(name, text string) func(*rig) { return func(r *rig) { r.write(name, text) } }
	install := func(text string) func(*rig) { return func(r *rig) { r.install(r.sign(text)) } }
	faults := map[string]func(*rig){
		"team.pub is missing":          remove(KeyFile),
		"team.toml is missing":         remove(PolicyFile),
		"team.toml.minisig is missing": remove("team.toml.minisig"),
		"not a minisign public key":    write(KeyFile, "hello"),
		"signature is damaged":         write("team.toml.minisig", ""),
		"the limit is":                 write(PolicyFile, strings.Repeat("#", policies.MaxFileSize+1)),
		"another key":                  func(r *rig) { r.install(newRig(r.t).sign(policy(6, "a"))) },
		"correct it and sign it":       install(policy(6, "a") + "[nonsense"),
		"older than 5":                 install(policy(4, "a")),
		"seen before with serial 5":    install(policy(5, "b")),
		"min_serial of 6":              write(SourceFile, "\uFEFFmin_serial = 6\r\n"),
		"must be an https://":          write(SourceFile, "url = 'http://127.0.0.1:1/team.toml'"),
		"its keys are":                 write(SourceFile, "minserial = 6"),
		"max_age goes with a url":      write(SourceFile, "max_age = '1h'"),
		"has both":                     write(SourceFile, "url = 'https://127.0.0.1:1/team.toml'"),
	}
	if runtime.GOOS != "windows" {
		faults["admin can be written"] = func(r *rig) { must(r.t, os.Chmod(r.place.Folder, 0o777|os.ModeSticky)) }
		faults["team.pub can be written"] = func(r *rig) { must(r.t, os.Chmod(r.place.path(KeyFile), 0o664)) }
		faults["shared can be written"] = func(r *rig) {
			shared := filepath.Join(filepath.Dir(r.place.Folder), "shared")
			must(r.t, os.Mkdir(shared, 0o700))
			must(r.t, os.Rename(r.place.path(KeyFile), filepath.Join(shared, "key")))
			must(r.t, os.Symlink(filepath.Join(shared, "key"), r.place.path(KeyFile)))
			wantInForce(r.t, r.read(), 5, "")
			must(r.t, os.Chmod(shared, 0o777))
		}
		faults["does not belong to root"] = func(r *rig) {
			if os.Chown(r.place.path(KeyFile), os.Getuid()+1, -1) != nil { // only root can give a file away
				r.place.anyOwner = false
			}
		}
	}
	for cause, spoil := range faults {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t)
			r.install(r.sign(policy(5, "a")))
			wantInForce(t, r.read(), 5, "")
			spoil(r)
			wantClosed(t, r.read(), cause)
		})
	}
}

func TestAnyChangedByteCloses(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	good, source := r.sign(policy(1, "a")), Open(r.place)
	for i := range good.Policy {
		r.install(good)
		wantInForce(t, source.Read(), 1, "")
		changed := bytes.Clone(good.Policy)
		changed[i] ^= 1 << random.IntN(8)
		r.write(PolicyFile, string(changed))
		wantClosed(t, source.Read(), "changed after signing")
	}
}

func TestEitherMemoryStopsARollback(t *testing.T) {
	r := newRig(t)
	for _, forgotten := range r.place.Memories {
		r.install(r.sign(policy(2, "a")))
		wantInForce(t, r.read(), 2, "")
		must(t, os.RemoveAll(forgotten))
		r.install(r.sign(policy(1, "a")))
		wantClosed(t, r.read(), "older than 2")
	}
	r.place.Memories = []string{r.place.path(KeyFile)} // no folder can be made there
	wantClosed(t, r.read(), "cannot be recorded")
}

func TestANewKeyStartsTheSerialsAgain(t *testing.T) {
	old, r := newRig(t), newRig(t)
	old.install(old.sign(policy(9, "a")))
	wantInForce(t, old.read(), 9, "")
	r.place.Memories = old.place.Memories
	r.install(r.sign(policy(1, "a")))
	wantInForce(t, r.read(), 1, "")
}

func FuzzParseSource(f *testing.F) {
	f.Add([]byte("url = 'https://example.com/t'\nmin_serial = 3\nmax_age = '1h'"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := parseSource(data)
		if err == nil && got.address != "" && !strings.HasPrefix(strings.ToLower(got.address), "https://") {
			t.Errorf("it took %q", got.address)
		}
	})
}
