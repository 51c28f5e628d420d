package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// withAccounts starts a stand-in for each account, given as "name=built-in", connects it, and writes
// a policy that has them all. They may share with each other. The extra text follows in [network].
func (w *world) withAccounts(extra string, accounts ...string) (servers []*server) {
	w.t.Helper()
	var names, hosts []string
	for _, account := range accounts {
		name, base, _ := strings.Cut(account, "=")
		s := newServer(w.t)
		w.write("services/"+name+".toml", fmt.Sprintf(
			"version = 1\nextends = %q\norigins = [%q]\n[auth]\ntype = \"key\"\nheaders = { Authorization = \"Bearer {key}\" }\n", base, s.URL))
		if got := w.run(`{"key":"`+shopKey+name+`"}`, "connect", name, "--stdin"); got.exit != 0 {
			w.t.Fatalf("connect exited with %d: %s", got.exit, got.stderr)
		}
		servers, names, hosts = append(servers, s), append(names, name), append(hosts, s.host())
	}
	policy := fmt.Sprintf("[network]\ninternal = %s\n%s\n", asJSON(hosts), extra)
	for i, name := range names {
		policy += fmt.Sprintf("[services.%s]\nshare_with = %s\n", name, asJSON(slices.Delete(slices.Clone(names), i, i+1)))
	}
	w.policy(policy)
	return servers
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// operation serves one of a vendor's operations, whose requests do not overlap if they have a body.
// An error that answer returns is the reply's, with status 400.
func operation[Body any](s *server, pattern string, answer func(r *http.Request, body Body) any) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var body Body
		var value any
		if r.Method != http.MethodGet {
			all := s.received(r.Method)
			if err := json.Unmarshal([]byte(all[len(all)-1].body), &body); err != nil || r.Header.Get("Content-Type") != "application/json" {
				value = fmt.Errorf("the body is not this operation's JSON: %w", err)
			}
		}
		if value == nil {
			value = answer(r, body)
		}
		if err, failed := value.(error); failed {
			w.WriteHeader(http.StatusBadRequest)
			value = args{"message": err.Error()}
		}
		reply(w, value)
	})
}

type noBody = struct{}

// pageOf returns a part of a list, and where the next begins, or "".
func pageOf[T any](all []T, start, size any) ([]T, string) {
	var from, count int
	_, _ = fmt.Sscan(fmt.Sprint(start), &from) // no cursor means the start
	_, _ = fmt.Sscan(fmt.Sprint(size), &count)
	if from+count >= len(all) {
		return append([]T{}, all[min(from, len(all)):]...), ""
	}
	return all[from : from+count], fmt.Sprint(from + count)
}

func (a *agent) skill(name string, input args) result {
	return a.call("run_skill", args{"name": name, "input": input})
}

// approved runs a skill that must ask about one request, and allows it.
func (a *agent) approved(person *approver, name string, input args) result {
	a.t.Helper()
	done := make(chan result, 1)
	go func() { done <- a.skill(name, input) }()
	select {
	case q := <-person.asks:
		if q.Kind != "request" {
			a.t.Fatalf("got a question that is not about a request: %s", q.raw)
		}
		person.answer(q, "allow", "once")
	case got := <-done:
		a.t.Fatalf("%s asked nothing: %s", name, got.text)
	}
	return (<-done).ok()
}

// returned is what a skill returned, with its numbers exact.
func (r result) returned() args {
	r.t.Helper()
	var whole struct{ Result args }
	decoder := json.NewDecoder(strings.NewReader(r.ok().text))
	decoder.UseNumber()
	must(r.t, decoder.Decode(&whole))
	return whole.Result
}

// wantPaged follows a skill's cursors at several limits. Each time, that field of the list's items must be want.
func (a *agent) wantPaged(name string, input args, list, field string, want []string) {
	a.t.Helper()
	for _, limit := range []int{len(want)/3 + 1, len(want) - 1, len(want), 200} {
		input := maps.Clone(input)
		input["limit"] = limit
		var got []string
		for calls := 0; calls <= len(want); calls++ {
			page := a.skill(name, input).returned()
			items := page[list].([]any)
			if len(items) > limit || page["more"] == true && len(items) < limit {
				a.t.Errorf("%s gave %d items at a limit of %d, with more = %v", name, len(items), limit, page["more"])
			}
			for _, item := range items {
				got = append(got, fmt.Sprint(item.(args)[field]))
			}
			if input["cursor"] = page["cursor"]; page["more"] == false {
				break
			}
		}
		if !slices.Equal(got, want) {
			a.t.Errorf("%s at a limit of %d gave %v, want %v", name, limit, got, want)
		}
	}
}

func TestStarterSkillsAreListedForThePolicysServices(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mail := w.withAccounts("", "work=gmail")[0]
	serveGmail(mail)
	w.write("skills/default/gmail.search.js", `return "replaced"`)
	w.write("skills/default/mine.js", `return (await api.call("gmail.search", {limit: 1})).messages[0].id`)
	var names []string
	for _, row := range w.rows("skills") {
		names = append(names, fmt.Sprint(row["name"], ":", row["built_in"]))
	}
	wantIn(t, fmt.Sprint(names), "[mine:false gmail.draft:true gmail.read:true gmail.save_attachment:true gmail.search:true gmail.send:true]")
	wantIn(t, w.ok("skills"), "(built in) Searches mail. input:")
	wantIn(t, w.ok("run", "gmail.search", "--input", `{"limit":1}`), "thread_id")

	bot := w.agent()
	if got := bot.call("list_skills", nil).ok("gmail.send", `"built_in":true`, "reply_to"); strings.Contains(got.text, "notion") {
		t.Errorf("a skill is listed without its service: %s", got.text)
	}
	bot.skill("mine", nil).ok(`"result":"plain"`)
	bot.call("save_skill", args{"name": "gmail.search", "description": "x", "code": "return 1"}).fails("invalid", "reserved")
	bot.skill("notion.search", nil).fails("denied", "gatehouse connect notion")
}

func TestStarterSkillsPickAnAccountAndKeepToThePolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	servers := w.withAccounts("", "home=gmail", "work=home", "notes=notion")
	serveGmail(servers[1])
	w.write("policies/default.toml", strings.Replace(w.read("policies/default.toml"), "[services.home]\n", "[services.home]\nreads = \"deny\"\n", 1))
	bot := w.agent()
	bot.call("list_skills", nil).ok("input.service must pick the account: home, work.")
	bot.skill("gmail.search", nil).fails("script_error", "input.service", "home, work")
	bot.skill("gmail.search", args{"service": "notes"}).fails("script_error", "home, work")
	bot.skill("gmail.search", args{"service": "home"}).fails("denied", "reads")
	bot.skill("gmail.search", args{"service": "work"}).ok("thread_id")
	if got := append(servers[0].received(""), servers[2].received("")...); len(got) > 0 {
		t.Errorf("another account received %v", got)
	}
	wantIn(t, servers[1].received("")[0].header.Get("Authorization"), shopKey+"work")
}

func TestStarterSkillsExplainBadInputAndBadReplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	market := w.withAccounts("", "ozon=ozon-seller")[0]
	bot := w.agent()
	for says, input := range map[string]args{
		`no input "since"`: {"since": "2026-12-01"}, "input.limit": {"limit": 0}, "input.cursor": {"cursor": "next"},
		"input.from as a day": {"from": "2026-02-30"}, "is after": {"from": "2026-12-02", "to": "2026-12-01"},
		"365 days": {"from": "2020-01-01"}, "input.scheme": {"scheme": "dbs"},
	} {
		bot.skill("ozon-seller.orders", input).fails("script_error", says)
	}
	market.wantPosts(t)

	for path, body := range map[string]string{"/v3/posting/fbs/list": `{"code":7,"message":"the key has expired"}`, "/v2/posting/fbo/list": "<h1>Busy</h1>"} {
		market.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			if body[0] == '{' {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = io.WriteString(w, body)
		})
	}
	bot.skill("ozon-seller.orders", nil).fails("script_error", "ozon answered POST /v3/posting/fbs/list with status 403", "the key has expired")
	bot.skill("ozon-seller.orders", args{"scheme": "fbo"}).fails("script_error", "not with JSON", "Busy")
	bot.skill("ozon-seller.reviews", nil).fails("script_error", "without a list of reviews")
	operation(market, "POST /v1/review/list", func(*http.Request, noBody) any { return args{"reviews": []any{}, "has_next": true, "last_id": "same"} })
	bot.skill("ozon-seller.reviews", nil).fails("script_error", "same page twice")
}

func TestOnlyAScriptSavesBytesAsADownload(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("[downloads]\nmax_size = \"1KiB\"\n")
	bot := w.agent()
	save := func(name, content string) result {
		return bot.script(fmt.Sprintf(`return api.tool("file_save_download", {name: %q, base64: %s})`, name, content))
	}
	bot.call("file_save_download", args{"name": "direct.txt", "base64": "aGk="}).fails("not_found")
	save("big.txt", `btoa("x".repeat(1025))`).fails("limit", "downloads.max_size")
	save("bad.txt", `"?"`).fails("invalid", "base64")
	save("../../a.txt", `btoa("x".repeat(1024))`).ok(`"path":"downloads/a.txt"`)
	if files := bot.call("file_list", nil).ok().value["files"].([]any); len(files) != 1 {
		t.Errorf("the task has %v, want only a.txt", files)
	}
	listed, err := bot.session.ListTools(t.Context(), nil)
	must(t, err)
	if strings.Contains(asJSON(listed), `"name":"file_save_download"`) {
		t.Error("the tool is listed")
	}
	w.policy("[tools]\ndeny = [\"file_*\"]\n")
	save("b.txt", `"aGk="`).fails("denied", "file_*")
}
