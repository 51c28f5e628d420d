package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"gatehouse/app/budget"
	"gatehouse/app/store"
	"gatehouse/browser/browsertest"
	"gatehouse/policies"
)

const homesFolder = "testdata/homes"

// releasedHomes has the hash of each home that a release wrote. People have homes
// like these, so none is ever changed or removed: a new format adds another.
var releasedHomes = map[string]string{
	"1": "5a7862026ae53ff3d099f905200b1d7ac2a71686cfed802ea1edf840278347dd",
}

// homeNotes is what was noted of a home when it was made.
type homeNotes struct {
	Hosts map[string]string `json:"hosts"` // of its homeServers
	Seal  string            `json:"seal"`
}

// homeListings are the commands whose output is kept beside a home, by its file's name.
var homeListings = map[string][]string{
	"tasks": {"tasks"}, "log": {"log"}, "marks": {"marks"}, "logins": {"logins"},
	"stats": {"stats", "--by", "task"}, "export": {"export"}, "skills": {"skills"},
}

// eachFile visits the files below dir in the order of their names, which have forward slashes.
func eachFile(t *testing.T, dir string, visit func(name string, data []byte)) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == ".DS_Store" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			visit(name, data)
		}
		return err
	}))
}

func putFile(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
}

func hashOfFolder(t *testing.T, dir string) string {
	all := sha256.New()
	eachFile(t, dir, func(name string, data []byte) { fmt.Fprintf(all, "%x  %s\n", sha256.Sum256(data), name) })
	return fmt.Sprintf("%x", all.Sum(nil))
}

func TestNoReleasedHomeHasChanged(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir(homesFolder)
	must(t, err)
	for _, entry := range entries {
		if _, listed := releasedHomes[entry.Name()]; entry.IsDir() && !listed {
			t.Errorf("the home %s is not in releasedHomes, so nothing opens it: add it with its hash", entry.Name())
		}
	}
	for name, want := range releasedHomes {
		if got := hashOfFolder(t, path.Join(homesFolder, name)); got != want {
			t.Errorf("the home %s has the hash %s, want %s. Restore it from git, and make the program open it as it was", name, got, want)
		}
	}
}

// oldHome is a copy of a released home, at a path of its own.
type oldHome struct {
	*world
	homeNotes
}

func copyHome(t *testing.T, name string) oldHome {
	h := oldHome{world: newWorld(t)}
	eachFile(t, path.Join(homesFolder, name), func(name string, data []byte) { putFile(t, h.dir, name, data) })
	must(t, json.Unmarshal([]byte(h.read("../notes.json")), &h.homeNotes))
	return h
}

// forEachHome gives each released home's copy to a test of its own.
func forEachHome(t *testing.T, test func(*testing.T, oldHome)) {
	t.Parallel()
	for name := range releasedHomes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, copyHome(t, name))
		})
	}
}

// move starts the home's servers, and puts their new ports in its files. Credentials and logins
// are bound to origins, so those are decrypted for it: with age alone, to leave the format as it was.
func (h oldHome) move() homeServers {
	t, servers := h.t, newHomeServers(h.t)
	var pairs []string
	for name, host := range h.Hosts {
		pairs = append(pairs, host, servers[name].host())
	}
	moved, keys := strings.NewReplacer(pairs...), ageKeysIn(t, h.read("../key.txt"))
	// The keys of logins are among the secrets.
	for _, folder := range []string{"policies", "services", "secrets", "logins"} {
		eachFile(t, filepath.Join(h.home, folder), func(name string, data []byte) {
			if path.Ext(name) != ".age" {
				h.write(path.Join(folder, name), moved.Replace(string(data)))
				return
			}
			text, key := decrypt(t, data, keys)
			if keys = append(keys, ageKeysIn(t, text)...); moved.Replace(text) != text {
				h.write(path.Join(folder, name), encrypt(t, moved.Replace(text), key))
			}
		})
	}
	return servers
}

func ageKeysIn(t *testing.T, text string) (keys []*age.X25519Identity) {
	for word := range strings.FieldsSeq(text) {
		if strings.HasPrefix(word, "AGE-SECRET-KEY-") {
			key, err := age.ParseX25519Identity(word)
			must(t, err)
			keys = append(keys, key)
		}
	}
	return keys
}

func decrypt(t *testing.T, sealed []byte, keys []*age.X25519Identity) (string, *age.X25519Identity) {
	for _, key := range keys {
		if reader, err := age.Decrypt(bytes.NewReader(sealed), key); err == nil {
			text, err := io.ReadAll(reader)
			must(t, err)
			return string(text), key
		}
	}
	t.Fatal("no key of the home opens one of its files")
	return "", nil
}

func encrypt(t *testing.T, text string, key *age.X25519Identity) string {
	var sealed strings.Builder
	writer, err := age.Encrypt(&sealed, key.Recipient())
	must(t, err)
	_, err = io.WriteString(writer, text)
	must(t, err)
	must(t, writer.Close())
	return sealed.String()
}

// saysAll reports whether a JSON value says all that an old one did. It may have more fields.
func saysAll(now, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		fields, ok := now.(map[string]any)
		for name, value := range old {
			ok = ok && saysAll(fields[name], value)
		}
		return ok
	case []any:
		items, ok := now.([]any)
		return ok && slices.EqualFunc(items, old, saysAll)
	}
	return reflect.DeepEqual(now, old)
}

// wantListing checks that a command prints each row that the release did, in the same order.
func (h oldHome) wantListing(name string) {
	h.t.Helper()
	rows := h.rows(homeListings[name]...)
	for line := range strings.Lines(h.read("../listings/" + name + ".jsonl")) {
		var old any
		must(h.t, json.Unmarshal([]byte(line), &old))
		at := slices.IndexFunc(rows, func(row map[string]any) bool { return saysAll(row, old) })
		if at < 0 {
			h.t.Errorf("%v no longer prints %sThe rows left are %.2000s", homeListings[name], line, fmt.Sprint(rows))
			return
		}
		rows = rows[at+1:]
	}
}

func TestAReleasedHomeReadsBack(t *testing.T) {
	forEachHome(t, func(t *testing.T, h oldHome) {
		h.ok("log", "verify", "--seal", h.Seal)
		for name := range homeListings {
			h.wantListing(name)
		}
		for _, name := range []string{"default", "portal", "every-key"} {
			h.ok("policy", "check", "--policy", name)
		}
		eachFile(t, filepath.Join(h.dir, "checked"), func(name string, _ []byte) { h.ok("policy", "check", filepath.Join("checked", name)) })
		wantIn(t, h.ok("report", "t3"), "hash chain verifies", "/v1/refunds", "Allowed once", "You said no", "sales.csv", "$0.60")

		// `gatehouse cost` looks back a day. A ledger whose clock is behind goes by its last row.
		db, err := store.Open(filepath.Join(h.home, "gatehouse.db"))
		must(t, err)
		defer db.Close()
		ledger := budget.NewLedger(db, func() time.Time { return time.Unix(0, 0) })
		recent, err := ledger.Recent()
		must(t, err)
		meters, err := ledger.Rows(budget.Survey{Recent: recent, Caps: func(string) *policies.Cost { return nil }})
		must(t, err)
		text, err := json.Marshal(meters)
		must(t, err)
		wantIn(t, string(text), `"task":"t1","workspace":"default","cost":0.30`, `"task":"t2","workspace":"default","cost":0.30`,
			`"task":"t3","workspace":"default","cost":0.60,"spent":0.60,"extra":0.50`, `"meter":"global","spent":1.20`)
	})
}

func TestAReleasedHomeGoesOnWorking(t *testing.T) {
	forEachHome(t, func(t *testing.T, h oldHome) {
		servers := h.move()
		person, bot := h.serve(), h.agent()
		readNotes := args{"service": "notes", "url": "/pages"}
		wantIn(t, bot.refuseFlow(person, "fetch", readNotes).raw, "Example shop") // the workspace's old mark
		wantIn(t, h.ok("run", "count"), "2")
		if got := h.run("", "run", "--unattended", "quote"); got.exit != 3 || !strings.Contains(got.stderr, "[services.shop]") {
			t.Errorf("the skill with marks gave %+v, want it refused for them", got)
		}
		// The stored token has expired, so its refresh may have come already.
		if reads := servers["notes"].received("GET"); len(reads) > 0 {
			t.Errorf("the notes received %v, though each read was refused", reads)
		}

		wantIn(t, h.ok("run", "total"), "42") // which the shop tells only for its key
		wantIn(t, h.ok("run", h.script(`return (await api.fetch_with_oauth("notes", "/pages")).json()`)), "Shopping list")
		if posts := servers["notes"].received("POST"); len(posts) != 1 || !strings.Contains(posts[0].body, fakeRefreshToken) {
			t.Errorf("the provider received %v, want one refresh", posts)
		}
		bot.call("fetch", post("/v1/search", "paid")).ok()
		servers["shop"].wantPosts(t, "paid")
		bot.call("task_end", nil).ok(`"cost":0.3`)

		h.ok("export", "t3", "--to", "exported", "--yes")
		wantFile(t, filepath.Join(h.dir, "exported", "total.txt"), "42")
		wantFile(t, filepath.Join(h.dir, "exported", "sales.csv"), "day,total\n1,40\n2,2\n")
		must(t, person.quit())
		h.ok("log", "verify", "--seal", h.Seal)
		h.wantListing("tasks")
		h.wantListing("log")
	})
}

func TestAReleasedHomesLoginSignsIn(t *testing.T) {
	browsertest.Path(t)
	forEachHome(t, func(t *testing.T, h oldHome) {
		visit := h.script(`await api.tool("browser_navigate", {url: "` + h.move()["portal"].URL + `/invoices"});
			await api.tool("browser_wait_for", {text: "Signed in"});
			return api.tool("browser_snapshot", {})`)
		wantIn(t, h.ok("run", "--policy", "portal", visit), "Signed in: true, with apples and pears")
	})
}
