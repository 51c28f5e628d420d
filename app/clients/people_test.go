package clients

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAFaultDoesNotQuoteAKey(t *testing.T) {
	for _, value := range []string{`hunter2`, `"hunter2\q"`, "\"hunter2\n\""} {
		r := newRig(t, "cursor")
		r.write(`{"KEY": ` + value + `}`)
		if problem := r.Status(r.client).Problem; strings.Contains(problem, "hunter2") || !strings.Contains(problem, "line 1, column 9") {
			t.Errorf("%s gave %q", value, problem)
		}
	}
}

func TestAnEntryWhosePolicyIsGoneNeedsAnother(t *testing.T) {
	r := newRig(t, "cursor")
	r.add("shop", Inserted)
	r.must(os.Remove(r.Home.Policy("shop")))
	if result, err := r.Add(r.client, ""); !IsBadInput(err) || r.Status(r.client).Policy != "shop" {
		t.Errorf("Add gave %v, %v", result, err)
	}
	r.add("default", Updated)
}

func TestWhatTheClientWritesMeanwhileIsKept(t *testing.T) {
	r := newRig(t, "cursor")
	r.write("{}")
	f, err := r.client.read()
	r.must(err)
	r.write(`{"new": 1}`)
	err = f.replace([]byte("{ }"))
	if left, _ := os.ReadDir(filepath.Dir(f.File)); err == nil || r.text() != `{"new": 1}` || len(left) != 1 {
		t.Errorf("got %v, %q and %v", err, r.text(), left)
	}
}

func TestBackupsArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	r := newRig(t, "cursor")
	r.write("{}")
	r.must(os.Chmod(r.client.File, 0o644))
	r.add("", Inserted)
	kept := r.backups(r.client)
	for _, path := range []string{kept.dir, kept.original(), kept.previous()} {
		info, err := os.Stat(path)
		if r.must(err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
	}
}

func TestAnEntryThatIsTurnedOffStaysOff(t *testing.T) {
	for id, c := range map[string][3]string{
		"codex":  {"command =", "enabled = true\n", "enabled = false\n"},
		"cursor": {`"command"`, `"disabled": false, `, `"disabled": true, `},
	} {
		r := newRig(t, id)
		r.add("", Inserted)
		text := r.text()
		r.write(strings.Replace(text, c[0], c[1]+c[0], 1))
		r.add("", Unchanged)
		r.write(strings.Replace(text, c[0], c[2]+c[0], 1))
		result, err := r.Add(r.client, "shop")
		if status := r.Status(r.client); err != nil || status.State != Disabled || !strings.Contains(result.Describe(status), "turned off") {
			t.Errorf("%s: %v, %+v", id, err, status)
		}
	}
}
