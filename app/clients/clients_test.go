package clients

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/home"
	"gatehouse/internal/textfile"
	"gatehouse/vault"
)

type rig struct {
	testing.TB
	Setup
	client Client
}

func newRig(t testing.TB, id string) *rig {
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"} {
		t.Setenv(name, dir)
	}
	t.Setenv(vault.KeyFileVariable, filepath.Join(dir, "key.txt"))
	r := &rig{TB: t}
	var err error
	r.Home, err = home.At(filepath.Join(dir, "home"))
	r.Program = filepath.Join(dir, "it's here", "gatehouse")
	r.client, _ = Find(id)
	r.must(errors.Join(err, r.Home.Create(), os.MkdirAll(filepath.Dir(r.Program), 0o700), os.MkdirAll(filepath.Dir(r.client.File), 0o700),
		os.WriteFile(r.Program, nil, 0o700), os.WriteFile(r.Home.Policy("shop"), nil, 0o600)))
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(text string) { r.must(os.WriteFile(r.client.File, []byte(text), 0o600)) }

func (r *rig) text() string {
	data, err := os.ReadFile(r.client.File)
	r.must(err)
	return string(data)
}

func (r *rig) add(policy string, want Change) Result {
	r.Helper()
	result, err := r.Add(r.client, policy)
	if status := r.Status(r.client); err != nil || result.Change != want || status.State != Added {
		r.Fatalf("Add gave %v, %v and %+v, want %s:\n%s", result, err, status, want, r.text())
	}
	return result
}

func (r *rig) remove(want Change, text string) {
	r.Helper()
	if result, err := r.Remove(r.client); err != nil || result.Change != want || r.text() != text {
		r.Fatalf("Remove gave %v, %v and\n%q\nwant %s and\n%q", result, err, r.text(), want, text)
	}
}

func TestEveryClientFromNothingAndBack(t *testing.T) {
	for _, id := range IDs() {
		r := newRig(t, id)
		r.add("shop", Inserted)
		r.add("", Unchanged)
		if policy := r.Status(r.client).Policy; policy != "shop" {
			t.Errorf("%s has the policy %s", id, policy)
		}
		r.add("default", Updated)
		if _, err := r.Remove(r.client); err != nil || exists(r.client.File) {
			t.Errorf("%s: the file that Add made is left: %v", id, err)
		}
	}
}

var samples = []struct{ client, text string }{
	{"vscode", "// mine\n{\n\t\"servers\": {\n\t\t\"a\": {\"command\": \"mark\"}, // why  \n\t\t/* more */\n\t},\n}"},
	{"vscode", "{\n    \"inputs\": [\"mark\"] // last\n}\n// end"},
	{"cursor", `{"mcpServers":{"a":{"command":"mark"}},"n":12345678901234567890}`},
	{"cursor", "{\n  \"mcpServers\": {},\n  \"x\": \"mark\"\n}\n"},
	{"cursor", "{\n  \"mcpServers\": { // mark\n  }\n}\n"},
	{"claude-code", "{\n  \"projects\": {\"/p\": {\"mcpServers\": {\"gatehouse\": {\"command\": \"mark\"}}}}\n}"},
	{"codex", "# mark\nmodel = \"o\"\nx = nan\n\n[mcp_servers.a]\ncommand = \"a\" # why\n"},
	{"codex", "note = '''\n[mcp_servers.gatehouse]\nmark'''"},
	{"codex", "mcp_servers.a.command = \"mark\"\n[[list]]\nb = 1\n\n\n"},
	{"codex", "mcp_servers = { a = { command = \"mark\" } } # all\n"},
}

func TestRemoveKeepsLaterEdits(t *testing.T) {
	edit := func(text string) string { return strings.Replace(text, "mark", "edited", 1) }
	for _, sample := range samples {
		r := newRig(t, sample.client)
		r.write(sample.text)
		r.add("", Inserted)
		r.write(edit(r.text()))
		r.add("shop", Updated)
		r.remove(Removed, edit(sample.text))
		r.remove(Unchanged, edit(sample.text))
	}
}

func TestThePersonsAdditionsStayAndTheOldEntryComesBack(t *testing.T) {
	for _, c := range []struct{ client, text string }{
		{"gemini", "{\"x\": \"mark\", \"mcpServers\": {\n \"gatehouse\": {\n  \"command\": \"/old/gatehouse\", // mine\n  \"args\": [\"mcp\", \"--folder\", \"/work\"],\n  \"env\": {\"TZ\": \"UTC\"},\n  \"timeout\": 5\n }\n}}"},
		{"codex", "# mark\n\n[mcp_servers.gatehouse]\ncommand = \"/old/gatehouse\" # mine\nargs = [\n \"mcp\", \"--folder\", \"/work\",\n]\n\n[mcp_servers.gatehouse.env]\nTZ = \"UTC\"\n"},
		{"codex", "# mark\n\n[mcp_servers.\"gatehouse\"]\ncommand = \"/old/gatehouse\" # mine\nargs = [\"mcp\", \"--folder\", \"/work\"]\nenv = { TZ = \"UTC\" }\n"},
	} {
		r := newRig(t, c.client)
		r.write(c.text)
		if status := r.Status(r.client); status.State != Stale || !status.Dead {
			t.Errorf("an entry whose program is gone: %+v", status)
		}
		r.add("shop", Updated)
		f, err := r.client.read()
		r.must(err)
		if e := f.entry(); !strings.Contains(f.text, " mine\n") || lookUp(e["env"], "TZ") != "UTC" || !slices.Contains(e.list("args"), "/work") {
			t.Errorf("an addition is lost:\n%s", f.text)
		}
		r.write(strings.Replace(r.text(), "mark", "edited", 1))
		r.remove(Restored, strings.Replace(c.text, "mark", "edited", 1))
	}
}

func TestAnotherProgramsEntryIsReplacedOnlyUntilRemove(t *testing.T) {
	for _, c := range []struct{ client, text string }{
		{"cursor", `{"mcpServers": {"gatehouse": {"url": "elsewhere"}}}`},
		{"codex", "[mcp_servers]\ngatehouse.url = 'elsewhere'\n"},
		{"codex", "[mcp_servers]\ngatehouse = {url = 'elsewhere'}\n"},
	} {
		r := newRig(t, c.client)
		r.write(c.text)
		r.remove(Unchanged, c.text)
		if r.add("", Inserted); strings.Contains(r.text(), "elsewhere") {
			t.Errorf("the other entry's keys are left:\n%s", r.text())
		}
		r.write(r.text() + "\n")
		if result, err := r.Remove(r.client); err != nil || result.Change != Restored || !strings.Contains(r.text(), "elsewhere") {
			t.Errorf("Remove gave %v, %v:\n%s", result, err, r.text())
		}
	}
}

func TestABadFileIsRefusedAndLeft(t *testing.T) {
	for _, c := range []struct{ client, text, want string }{
		{"cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3"},
		{"cursor", "\n []", "line 2, column 2"},
		{"cursor", `{"mcpServers": []}`, "must hold servers"},
		{"cursor", "{\n\"\xff\": 1}", "line 2"},
		{"cursor", strings.Repeat("[", 2*maxOpen), "levels deep"},
		{"codex", "a = 1\nb = ?\n", "line 2, column 5"},
	} {
		r := newRig(t, c.client)
		r.write(c.text)
		if _, err := r.Add(r.client, ""); !IsBadInput(err) || !strings.Contains(err.Error(), c.want) || r.text() != c.text {
			t.Errorf("%.40q gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	r := newRig(t, "cursor")
	target := filepath.Join(t.TempDir(), "dotfile")
	r.must(os.Symlink(target, r.client.File))
	if _, err := r.Add(r.client, ""); !IsBadInput(err) {
		t.Errorf("a link to nothing gave %v", err)
	}
	r.must(os.WriteFile(target, []byte("{}"), 0o400))
	if _, err := r.Add(r.client, ""); !IsBadInput(err) || r.text() != "{}" {
		t.Errorf("a read-only file gave %v", err)
	}
	r.must(os.Chmod(target, 0o640))
	backup, err := os.ReadFile(r.add("", Inserted).Backup)
	link, linkErr := os.Readlink(r.client.File)
	info, statErr := os.Stat(target)
	if r.must(errors.Join(err, linkErr, statErr)); string(backup) != "{}" || link != target || info.Mode().Perm() != 0o640 {
		t.Errorf("the backup is %q, the link %s and the mode %v", backup, link, info.Mode())
	}
}

func TestCodexIsToldNamesButNoPasswordAndWaitsLongEnough(t *testing.T) {
	r := newRig(t, "codex")
	t.Setenv("HTTPS_PROXY", "http://me:hunter2@proxy.test")
	r.must(os.WriteFile(r.Home.Settings(), []byte("version = 1\n[ask]\npending_after = \"5m\"\n"), 0o600))
	r.add("", Inserted)
	if text := r.text(); strings.Contains(text, "hunter2") || !strings.Contains(text, "'HTTPS_PROXY'") || !strings.Contains(text, "tool_timeout_sec = 375\n") {
		t.Errorf("the entry is:\n%s", text)
	}
}

func TestClaudesPackagedFolderComesFirst(t *testing.T) {
	local := t.TempDir()
	packaged := filepath.Join(local, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")
	usual := claudeFolder("config", local)
	if err := os.MkdirAll(packaged, 0o700); err != nil || usual != filepath.Join("config", "Claude") || claudeFolder("config", local) != packaged {
		t.Errorf("got %s, then %s, %v", usual, claudeFolder("config", local), err)
	}
}

func randomFile(random *rand.Rand, isTOML bool) []byte {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var text string
	if isTOML {
		for i := range random.IntN(5) {
			text += fmt.Sprintf(pick("k%d = 'é😀'\n", "# %d\n", "\n[mcp_servers.s%d]\n  command = \"x\"\n", "[[t%d]] # c\n\n"), i)
		}
		text += pick("", "last = 1", "# end")
	} else {
		object := func(more ...string) string {
			gap := pick("\n  ", "\n\t", " // é😀\n  ", "\n  /* c */\n  ")
			for i := range random.IntN(3) {
				more = append(more, fmt.Sprintf(`"k%d": %s`, i, pick("1.50", `"}//"`, "{}", "[1,\n2]")))
			}
			more = append(more, `"z": null`)
			random.Shuffle(len(more), func(i, j int) { more[i], more[j] = more[j], more[i] })
			return "{" + gap + strings.Join(more, ","+gap) + pick("", ",") + pick("\n", " // c\n", "  \n\n") + "}"
		}
		text = object(pick(`"mcpServers": `+object(), `"other": {}`)) + pick("", "\n", " // end")
	}
	_, encode, _ := textfile.Verbatim([]byte(pick("", "\uFEFF", "\xff\xfe", "\xfe\xff")))
	return encode(strings.ReplaceAll(text, "\n", pick("\n", "\r\n")))
}

// The edits are undone here as they are after the person's own, with no help from the backup's bytes.
func TestAddThenRemoveGivesTheSameBytes(t *testing.T) {
	random, rigs := rand.New(rand.NewPCG(1, 2)), []*rig{newRig(t, "cursor"), newRig(t, "codex")}
	for i := range 400 {
		r, data := rigs[i%2], randomFile(random, i%2 == 1)
		before, err := r.client.load(data)
		r.must(err)
		with, err := r.with(before, "shop")
		if err != nil {
			t.Fatalf("%q: %v", before.text, err)
		}
		if newlineOf(before.text) == "\r\n" && strings.Count(with.text, "\n") != strings.Count(with.text, "\r\n") {
			t.Fatalf("line ends are mixed in %q", with.text)
		}
		if without, err := with.without(before); err != nil || !slices.Equal(without.data, data) {
			t.Fatalf("%q became %q, and then %+v, %v", before.text, with.text, without, err)
		}
	}
}

func FuzzAddAndRemove(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.text), sample.client == "codex")
	}
	rigs := map[bool]*rig{false: newRig(f, "cursor"), true: newRig(f, "codex")}
	f.Fuzz(func(t *testing.T, data []byte, isTOML bool) {
		r := rigs[isTOML]
		before, err := r.client.load(data)
		if err != nil {
			return
		}
		with, err := r.with(before, "")
		if err != nil {
			return
		}
		if again, err := r.with(with, ""); err != nil || again != with {
			t.Fatalf("adding again changed %q: %v", with.text, err)
		}
		if _, err := with.without(before); err != nil {
			t.Fatalf("%q cannot be undone: %v", with.text, err)
		}
	})
}
