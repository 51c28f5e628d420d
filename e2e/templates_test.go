package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/websocket"

	"gatehouse/browser/browsertest"
)

// fromTemplate makes the policy "job".
func (w *world) fromTemplate(template string, flags ...string) {
	w.t.Helper()
	wantIn(w.t, w.ok(append([]string{"policy", "new", "job", "--template", template}, flags...)...), "gatehouse setup CLIENT --policy job")
}

// standIn lets the policy "job" reach loopback servers in place of public ones.
func (w *world) standIn(servers ...*server) {
	var hosts []string
	for _, s := range servers {
		hosts = append(hosts, s.host())
	}
	w.editJob("[network]\n", "[network]\ninternal = "+asJSON(hosts)+"\n")
}

func (w *world) editJob(from, to string) {
	w.write("policies/job.toml", strings.ReplaceAll(w.read("policies/job.toml"), from, to))
}

func wantUnreached(t *testing.T, s *server) {
	t.Helper()
	if got := s.received(""); len(got) > 0 {
		t.Errorf("a forbidden server received %v", got)
	}
}

func TestTemplatesAreListedAndCheckCleanly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, row := range w.rows("policy", "new") {
		name := row["name"].(string)
		origin, _ := row["origin"].(string)
		w.ok("policy", "new", name, "--template", name, "--origin", origin)
		for _, finding := range w.rows("policy", "check", "--policy", name) {
			if finding["level"] == "warning" {
				t.Errorf("%s: %v", name, finding)
			}
		}
	}
	before := w.read("policies/offline.toml")
	for says, flags := range map[string]string{
		"already a policy": "offline --template web-research", `did you mean "mail-triage"`: "x --template mail",
		"origin, such as": "x --template local-app", "no such folder": "x --template offline --folder gone", "--template": "x",
	} {
		if got := w.run("", strings.Fields("policy new "+flags)...); got.exit != 2 || !strings.Contains(got.stderr, says) {
			t.Errorf("%s: %+v", flags, got)
		}
	}
	w.write("schemas/policy.json", "stale")
	w.ok("policy", "check")
	for _, file := range []string{before, w.read("policies/default.toml")} {
		path := strings.Fields(strings.TrimPrefix(file, "#:schema "))[0]
		wantIn(t, w.read("policies/"+path), w.ok("policy", "schema"))
	}
	wantIn(t, w.read("policies/offline.toml"), before)
}

func TestTemplateOffline(t *testing.T) {
	t.Parallel()
	w, outside := newWorld(t), newServer(t)
	folder := filepath.Join(w.dir, "notes")
	must(t, os.Mkdir(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "a.txt"), []byte("seven"), 0o600))
	w.fromTemplate("offline", "--folder", "notes")
	w.standIn(outside)
	person, bot := w.serve(), w.agent("--policy", "job")
	bot.call("file_read", args{"path": "in/a.txt"}).ok("seven")
	bot.call("file_write", args{"path": "out/b.txt", "content": "eight"}).ok()
	bot.call("fetch", args{"url": outside.URL}).fails("denied")
	wantUnreached(t, outside)
	person.wantAsked(0)
}

func TestTemplateWebResearch(t *testing.T) {
	t.Parallel()
	w, site, private := newWorld(t), newServer(t), newServer(t)
	w.fromTemplate("web-research")
	w.standIn(site)
	w.editJob(`"GET https://*"`, `"GET https://*", "GET `+site.URL+`"`)
	person, bot := w.serve(), w.agent("--policy", "job")
	bot.call("fetch", args{"url": site.URL}).ok()
	bot.call("fetch", args{"url": site.URL, "method": "POST", "body": "x"}).fails("denied")
	bot.call("fetch", args{"url": private.URL}).fails("denied", "--template local-app --origin "+private.URL)
	site.wantPosts(t)
	wantUnreached(t, private)
	person.wantAsked(0)
}

func TestTemplateMailTriage(t *testing.T) {
	t.Parallel()
	w, outside := newWorld(t), newServer(t)
	mail := w.withAccounts("", "gmail=gmail")[0]
	serveGmail(mail)
	w.fromTemplate("mail-triage")
	w.standIn(mail, outside)
	person, bot := w.serve(), w.agent("--policy", "job")
	write := func(path string) result {
		return bot.call("fetch", args{"service": "gmail", "method": "POST", "url": gmailPath + path, "body": "{}"})
	}
	letter := args{"to": "ann@example.com", "subject": "Hi", "text": "Hello"}
	bot.skill("gmail.search", nil).ok("thread_id")
	write("/labels").ok()
	write("/drafts/send").fails("denied")
	write("/settings/filters").fails("denied")
	bot.call("fetch", args{"url": outside.URL}).fails("denied")
	person.wantAsked(0)
	draft := func(to, choice, scope string) result {
		finish := bot.start("run_skill", args{"name": "gmail.draft", "input": args{"to": to, "subject": "Hi", "text": "Hello"}})
		q := person.next("request")
		wantIn(t, q.Summary, "a mail to "+to)
		person.answer(q, choice, scope)
		return finish()
	}
	draft("stranger@example.org", "deny", "").fails("rejected")
	draft("bob@example.com", "allow", "task").ok()
	bot.skill("gmail.draft", letter).ok()
	person.wantAsked(2)
	bot.approved(person, "gmail.send", letter)
	if got := mail.received("POST"); len(got) != 4 {
		t.Errorf("want a label, two drafts and a mail, got %v", got)
	}
	wantUnreached(t, outside)
}

func TestTemplateMarketplaceAnalyst(t *testing.T) {
	t.Parallel()
	w, reports := newWorld(t), newServer(t)
	reports.mux.HandleFunc("/r.csv", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a,b\n1,2\n") })
	markets := w.withAccounts("", "ozon-seller=ozon-seller", "wildberries=wildberries", "ozon-performance=ozon-performance", "yandex-market=yandex-market")
	w.fromTemplate("marketplace-analyst")
	w.standIn(append(markets, reports)...)
	w.editJob("https://cdn.ozone.ru", reports.URL)
	person, bot := w.serve(), w.agent("--policy", "job")
	for service, path := range map[string]string{
		"ozon-seller": "/v1/actions", "wildberries": "/api/v3/orders", "ozon-performance": "/api/client/campaign", "yandex-market": "/v2/campaigns",
	} {
		bot.call("fetch", args{"service": service, "url": path}).ok()
		bot.call("fetch", args{"service": service, "url": "/v1/product/import/prices", "method": "POST", "body": "{}"}).fails("denied")
	}
	bot.call("fetch", args{"url": reports.URL + "/r.csv", "save_as": "r.csv"}).ok("downloads/r.csv")
	for _, market := range markets {
		market.wantPosts(t)
	}
	person.wantAsked(0)
}

func TestTemplateSignedInSite(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w, site, other := newWorld(t), newServer(t), newServer(t)
	site.page("/", `<form method="post" action="/save"><button name="a" value="deny">deny</button><button name="a" value="allow">allow</button></form>`)
	w.fromTemplate("signed-in-site", "--origin", site.host())
	person, bot := w.serve(), w.agent("--policy", "job")
	page := bot.open(site.URL)
	bot.call("browser_evaluate", args{"function": "() => document.cookie"}).fails("denied")
	person.wantAsked(0)
	for _, answer := range []string{"deny", "allow"} {
		site.wantPosts(t)
		finish := bot.start("browser_click", args{"target": page.ref(`button "` + answer + `"`)})
		person.answer(person.next("request"), answer, "")
		finish()
	}
	site.wantPosts(t, "a=allow")
	bot.call("browser_navigate", args{"url": other.URL}).fails("denied")
	wantUnreached(t, other)
}

func TestTemplateLocalAppReloadsAndEvaluates(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w, app, other := newWorld(t), newServer(t), newServer(t)
	var version atomic.Int32
	sockets := make(chan *websocket.Conn, 8)
	app.mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><h1>Version %d</h1><script>new WebSocket("ws://" + location.host + "/hot").onmessage = () => location.reload()</script>`, version.Load())
	})
	app.mux.Handle("/hot", websocket.Handler(func(socket *websocket.Conn) {
		sockets <- socket
		_, _ = io.Copy(io.Discard, socket)
	}))
	origin := strings.Replace(app.URL, "127.0.0.1", "localhost", 1)
	w.fromTemplate("local-app", "--origin", strings.ToUpper(origin)+"/start")
	person, bot := w.serve(), w.agent("--policy", "job")
	evaluate := func(code string) result { return bot.call("browser_evaluate", args{"function": "() => " + code}) }
	bot.open(origin)
	evaluate("document.body.innerText").ok("Version 0")
	for range 2 { // the second socket is opened after an evaluate
		socket, want := receive(t, "the hot reload's socket", sockets), fmt.Sprint("Version ", version.Add(1))
		must(t, websocket.Message.Send(socket, "reload"))
		eventually(t, want, func() bool { return strings.Contains(evaluate("document.body.innerText").text, want) })
	}
	evaluate(`fetch("/api", {method: "POST", body: "x"}).then(r => r.status)`).ok("200")
	app.wantPosts(t, "x")
	elsewhere := strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
	evaluate(fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).catch(() => "kept " + "out")`, elsewhere)).ok("kept out")
	bot.call("browser_navigate", args{"url": elsewhere}).fails("denied", "--origin "+elsewhere)
	wantUnreached(t, other)
	person.wantAsked(0)
}
