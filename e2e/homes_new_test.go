package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

var newHome = flag.String("new-home", "", "write a released home of this `name` under "+homesFolder)

// TestWriteANewHome uses the built program as a person would, starting from the
// files in testdata/newhome, and keeps the home that this leaves.
func TestWriteANewHome(t *testing.T) {
	if *newHome == "" {
		t.Skip("it runs with -new-home=NAME")
	}
	target := path.Join(homesFolder, *newHome)
	if _, err := os.Stat(target); err == nil {
		t.Fatalf("%s exists, and a released home is never made again: give the next number", target)
	}
	w, servers, notes := newWorld(t), newHomeServers(t), homeNotes{Hosts: map[string]string{}}
	var pairs []string
	for name, s := range servers {
		notes.Hosts[name], pairs = s.host(), append(pairs, "{"+name+"}", s.host())
	}
	eachFile(t, "testdata/newhome", func(name string, data []byte) {
		putFile(t, w.dir, name, []byte(strings.NewReplacer(pairs...).Replace(string(data))))
	})
	w.wantEveryKey("policy", "home/policies/*")
	w.wantEveryKey("service", "home/services/*")
	w.wantEveryKey("settings", "checked/gatehouse.toml")

	w.connectHomeAccounts()
	w.pinAndPrune()
	w.workADay()
	w.keepPortalLogin(servers["portal"])
	w.ok("stop")
	w.ok("resume")

	notes.Seal = regexp.MustCompile(`[0-9a-f]{64}`).FindString(w.ok("log", "verify"))
	text, err := json.MarshalIndent(notes, "", "  ")
	must(t, err)
	putFile(t, w.dir, "notes.json", append(text, '\n'))
	for name, command := range homeListings {
		putFile(t, w.dir, "listings/"+name+".jsonl", w.lastingRows(command))
	}
	if log, _ := os.ReadFile(filepath.Join(w.home, "gatehouse.db-wal")); len(log) > 0 {
		t.Fatal("the database's write-ahead log is not empty")
	}
	lasting := regexp.MustCompile(`^(key.txt|notes.json|(listings|checked|folder)/.*|home/(gatehouse\.(db|toml)|(policies|services|skills|tasks)/.*|.*\.age))$`)
	eachFile(t, w.dir, func(name string, data []byte) {
		if lasting.MatchString(name) && !t.Failed() {
			putFile(t, target, name, data)
		}
	})
	t.Logf("add to releasedHomes: %q: %q", *newHome, hashOfFolder(t, target))
}

// wantEveryKey checks that those files use, between them, each key in their kind's schema.
func (w *world) wantEveryKey(kind, pattern string) {
	var schema map[string]any
	must(w.t, json.Unmarshal([]byte(w.ok("policy", "schema", kind)), &schema))
	files, err := filepath.Glob(filepath.Join(w.dir, pattern))
	must(w.t, err)
	var documents []any
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(w.t, err)
		var document any
		must(w.t, toml.Unmarshal(data, &document))
		documents = append(documents, document)
	}
	if unused := unusedKeys(kind, schema, documents); len(unused) > 0 {
		w.t.Fatalf("add these keys to testdata/newhome/%s: %v", pattern, unused)
	}
}

func unusedKeys(name string, schema map[string]any, values []any) (unused []string) {
	if len(values) == 0 {
		return []string{name}
	}
	var all []any
	byKey := map[string][]any{}
	for _, value := range values {
		items, _ := value.([]any)
		all = append(all, items...)
		table, _ := value.(map[string]any)
		for key, inner := range table {
			all, byKey[key] = append(all, inner), append(byKey[key], inner)
		}
	}
	properties, _ := schema["properties"].(map[string]any)
	for key, inner := range properties {
		unused = append(unused, unusedKeys(name+"."+key, inner.(map[string]any), byKey[key])...)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[keyword].(map[string]any); ok {
			unused = append(unused, unusedKeys(name+".*", inner, all)...)
		}
	}
	return unused
}

func (w *world) connectHomeAccounts() {
	if got := w.run(`{"key":"`+fakeKey+`"}`, "connect", "shop", "--stdin"); got.exit != 0 {
		w.t.Fatalf("connect gave %+v", got)
	}
	connect := w.command("connect", "notes", "--stdin", "--no-browser")
	connect.Stdin, connect.Stderr = strings.NewReader(`{"client_id":"fake-client","client_secret":"`+fakeClientSecret+`"}`), w.t.Output()
	printed, err := connect.StdoutPipe()
	must(w.t, err)
	must(w.t, connect.Start())
	address, err := bufio.NewReader(printed).ReadString('\n')
	must(w.t, err)
	_, err = http.Get(strings.TrimSpace(address))
	must(w.t, err)
	must(w.t, connect.Wait())
}

// pinAndPrune leaves t1 pinned and t2 pruned, each with a cost and a file.
func (w *world) pinAndPrune() {
	job := w.script(`await api.fetch_with_oauth("shop", "/v1/search", {method: "POST", body: "tea"}); await api.files.write("out/found.txt", "tea")`)
	w.ok("run", job)
	w.ok("run", job)
	w.ok("pin", "t1")
	settings := w.read("gatehouse.toml")
	w.settings("[journal]\nkeep = \"1s\"\n")
	eventually(w.t, "a core's start to prune t2", func() bool {
		person := w.serve()
		defer func() { must(w.t, person.quit()) }()
		_, err := os.Stat(filepath.Join(w.home, "tasks", "t2"))
		return w.rows("tasks")[1]["pruned"] == true && err != nil
	})
	w.write("gatehouse.toml", settings)
}

// workADay leaves t3 with questions, a raised cap, skills, a mark and files, and t4 stopped.
func (w *world) workADay() {
	person, bot := w.serve(), w.agent()
	answered := func(kind, answer string, request args) result {
		finish := bot.start("fetch", request)
		person.answer(person.next(kind), answer, "once")
		return finish()
	}
	bot.call("save_skill", args{"name": "total", "description": "Totals the orders", "code": `const reply = await api.fetch_with_oauth("shop", "/v1/orders");
return (await reply.json()).orders.reduce((sum, order) => sum + order.total, 0);`}).ok()
	bot.script(`await api.files.write("out/total.txt", String(await api.call("total")))`).ok()
	bot.call("save_skill", args{"name": "quote", "description": "Looks up the total of 42 in the notes", "code": `await api.fetch_with_oauth("notes", "/pages?total=42");`}).ok()
	bot.call("fetch", args{"service": "shop", "url": "/v1/sales", "save_as": "sales.csv"}).ok()
	bot.call("fetch", args{"service": "shop", "url": "/v1/orders/7", "method": "DELETE"}).fails("denied")
	answered("request", "allow", post("/v1/refunds", `{"order":7}`)).ok()
	answered("request", "deny", post("/v1/refunds", `{"order":8}`)).fails("rejected")
	answered("flow", "deny", args{"service": "notes", "url": "/pages"}).fails("rejected")
	bot.call("fetch", post("/v1/search", "tea")).ok()
	answered("cost", "allow", post("/v1/search", "чай")).ok()
	bot.call("task_end", nil).ok()
	answered("request", "stop", post("/v1/refunds", `{"order":9}`)).fails("stopped")
	must(w.t, bot.session.Close())
	must(w.t, person.quit())
}

// keepPortalLogin signs in through the live view. Only a window can keep a
// login, so the test hosts the core, and answers as the tray app does.
func (w *world) keepPortalLogin(portal *server) {
	t := w.t
	t.Setenv(vault.KeyFileVariable, filepath.Join(w.dir, "key.txt"))
	place, err := home.At(w.home)
	must(t, err)
	host, err := core.Start(core.Options{Home: place, Worker: w.program, Approver: true})
	must(t, err)
	defer host.Close()
	bot := w.agent("--policy", "portal")
	bot.open(portal.URL + "/sign-in")
	paused := bot.start("pause_for_human", args{"kind": "login", "reason": "Please sign in."})
	eventually(t, "the hand-over", func() bool { return len(host.Questions().Waiting()) > 0 })
	q := host.Questions().Waiting()[0]
	for scene := (guard.Scene{}); scene.JPEG == nil; {
		scene, err = q.Human.View.Next(t.Context())
		must(t, err)
	}
	for _, gesture := range []guard.Gesture{guard.Move, guard.Press, guard.Release} {
		q.Human.View.Send(guard.Input{Gesture: gesture, X: 50, Y: 50})
	}
	eventually(t, "the page to store its notes", func() bool {
		return slices.ContainsFunc(portal.received("GET"), func(r received) bool { return r.target == "/landed" })
	})
	host.Questions().Answer(q.ID, guard.Answer{Choice: guard.Allow, KeepLogin: "portal"})
	paused().ok("[logins.portal]")
	bot.call("task_end", nil).ok()
	must(t, bot.session.Close())
}

// lastingRows returns what a command prints, without what rests on the program, the home's path or the time zone.
func (w *world) lastingRows(command []string) (lines []byte) {
	for _, row := range w.rows(command...) {
		if row["built_in"] == true {
			continue
		}
		if delete(row, "day"); command[0] == "skills" {
			delete(row, "file")
		}
		line, err := json.Marshal(row)
		must(w.t, err)
		lines = append(append(lines, line...), '\n')
	}
	if len(lines) == 0 {
		w.t.Fatalf("%v printed nothing", command)
	}
	return lines
}
