package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatehouse/browser/browsertest"
)

// page serves HTML at exactly that path.
func (s *server) page(path, html string) {
	if path == "/" {
		path = "/{$}"
	}
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html>"+html)
	})
}

// browsing is a world with a site, for tests that need Chrome.
func browsing(t *testing.T, policy string) (*world, *server) {
	t.Helper()
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	return w, w.withSite(policy)
}

// ref returns the ref of the first line of a snapshot that has that text.
func (r result) ref(text string) string {
	r.t.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(text) + `.*?\[ref=(\w+)\]`).FindStringSubmatch(r.text)
	if found == nil {
		r.t.Fatalf("no ref for %s in:\n%.3000s", text, r.text)
	}
	return found[1]
}

func (a *agent) open(url string) result {
	a.t.Helper()
	return a.call("browser_navigate", args{"url": url}).ok()
}

func TestEveryToolOfPlaywrightMCPIsThereWithItsArguments(t *testing.T) {
	table, err := os.ReadFile("../../shared/data/playwright-mcp-tools.tsv")
	if err != nil {
		t.Skip("the list of Playwright MCP's tools is not here")
	}
	t.Parallel()
	list, err := newWorld(t).agent().session.ListTools(t.Context(), nil)
	must(t, err)
	schemas := map[string]string{}
	for _, tool := range list.Tools {
		schemas[tool.Name] = fmt.Sprint(tool.InputSchema)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		name, arguments, _ := strings.Cut(row, "\t")
		if schemas[name] == "" {
			t.Errorf("there is no %s", name)
		}
		for _, argument := range regexp.MustCompile(`(\w+)\??:`).FindAllStringSubmatch(arguments, -1) {
			wantIn(t, schemas[name], argument[1]+":")
		}
	}
}

const refundForm = `<title>Refunds</title><h1>Refund</h1><form method="post" action="/refund">
	<label>Order <input name="order"></label> <label>Password <input name="pin" type="password"></label>
	<label>Reason <select name="reason"><option>late<option>broken</select></label>
	<label><input type="checkbox" name="notify"> Notify</label> <button>Send</button></form>`

func TestAFormAsksWithItsFieldsAndIsSentOnlyAfterAYes(t *testing.T) {
	w, site := browsing(t, "[browser]\nscreenshots = \"approvals\"")
	site.page("/", refundForm)
	site.page("/refund", "<h1>Refunded</h1>")
	person, bot := w.serve(), w.agent()
	const password = "correct-horse-9"
	page := bot.open(site.URL).ok("Page Title: Refunds", `heading "Refund"`)
	seen := bot.call("browser_fill_form", args{"fields": []args{
		{"target": page.ref(`textbox "Order"`), "name": "order", "type": "textbox", "value": "7"},
		{"target": page.ref(`textbox "Password"`), "name": "password", "type": "textbox", "value": password},
		{"target": page.ref(`checkbox "Notify"`), "name": "notify", "type": "checkbox", "value": true},
	}}).ok("[checked]").text
	send := args{"target": page.ref(`button "Send"`)}

	finish := bot.start("browser_click", send)
	q := person.next("request")
	seen += q.raw
	wantIn(t, q.raw, `{"name":"order","value":"7"}`, `"page":"`+site.URL)
	person.answer(q, "deny", "")
	seen += finish().fails("rejected").text
	site.wantPosts(t)

	bot.call("browser_select_option", args{"target": page.ref(`combobox "Reason"`), "values": []string{"broken"}}).ok()
	finish = bot.start("browser_click", send)
	person.answer(person.next("request"), "allow", "")
	finish().ok(`heading "Refunded"`, "/refund")
	site.wantPosts(t, "order=7&pin="+password+"&reason=broken&notify=on")
	bot.call("browser_click", send).fails("not_found")
	bot.call("task_end", nil).ok("the browser")

	log := w.ok("log", "--json")
	wantIn(t, log, `"tool":"browser_click"`, `button \"Send\"`, `"input":["7","[masked]","true"]`)
	if strings.Contains(seen+log, password) {
		t.Errorf("the password was shown or recorded:\n%s\n%s", seen, log)
	}
	if kept, _ := filepath.Glob(filepath.Join(w.home, "tasks/*/screenshots/*.jpg")); len(kept) != 2 {
		t.Errorf("want a screenshot for each of the two questions, got %v", kept)
	}
}

func TestOnlyAllowedWebAddressesOpen(t *testing.T) {
	w, site := browsing(t, "")
	other := newServer(t)
	site.page("/", `<a href="`+other.URL+`/away">Away</a><img alt="" src="`+other.URL+`/pixel">`)
	bot := w.agent()
	page := bot.open(site.URL).ok("### Refused", "/pixel", "network.internal")
	for _, url := range []string{other.URL, "file:///etc/passwd", "chrome://version", "view-source:" + site.URL, "javascript:1", "devtools://devtools", "mailto:a@example.com"} {
		if got := bot.call("browser_navigate", args{"url": url}); !got.failed || strings.Contains(got.text, "root:") {
			t.Errorf("%s gave %.300s", url, got.text)
		}
	}
	bot.call("browser_click", args{"target": page.ref(`link "Away"`)}).fails("denied", "network.internal")
	bot.call("browser_snapshot", nil).ok(`link "Away"`)
	if got := other.connections.Load(); got != 0 {
		t.Errorf("the unlisted server saw %d connections", got)
	}
}

func TestAScriptDrivesTheBrowser(t *testing.T) {
	w, site := browsing(t, "[tools]\ndeny = [\"browser_resize\"]")
	site.page("/", `<title>One</title><h1>Notes</h1><input aria-label="Name"><a href="/two" target="_blank">Two</a>
		<button onclick="this.textContent = prompt('Sure?')">Ask</button><script>console.error("boom"); fetch("/data")</script>`)
	site.page("/two", `<title>Two</title><p>Second <b>page</b>`)
	w.agent().call("run_script", args{"input": args{"url": site.URL}, "code": `
		const page = await api.tool("browser_navigate", {url: input.url});
		const target = (text) => page.split("\n").find(line => line.includes(text)).match(/ref=(\w+)/)[1];
		const steps = [
			["browser_type", {target: target("Name"), text: "Ann"}, "Ann"],
			["browser_press_key", {key: "a"}, "Anna"],
			["browser_hover", {target: target("Ask")}, "Snapshot"],
			["browser_click", {target: target("Ask")}, "browser_handle_dialog"],
			["browser_handle_dialog", {accept: true, promptText: "Yes!"}, "Yes!"],
			["browser_wait_for", {text: "Yes!"}, ""],
			["browser_find", {text: "notes"}, "heading"],
			["browser_console_messages", {level: "error"}, "boom"],
			["browser_network_requests", {}, "/data"],
			["browser_take_screenshot", {}, "screenshot"],
			["browser_mouse_wheel", {deltaY: 50}, ""],
			["browser_click", {target: target('link "Two"')}, "Open tabs"],
			["browser_tabs", {action: "select", index: 1}, "1: (current)"],
			["browser_wait_for", {text: "Second"}, ""],
			["browser_read", {}, "Second"],
			["browser_tabs", {action: "close"}, "0: (current) [One]"],
			["browser_navigate", {url: input.url + "/two"}, "Second"],
			["browser_navigate_back", {}, "Notes"],
			["browser_close", {}, "destroyed"],
			["browser_snapshot", {}, "about:blank"],
		];
		for (const [name, args, want] of steps) {
			const text = await api.tool(name, args);
			if (!text.includes(want)) throw new Error(name + " gave:\n" + text);
		}
		return Promise.all(["browser_resize", "run_script"].map(name => api.tool(name, {}).catch(e => e.code)))`,
	}).ok(`["denied","invalid"]`)
}

func TestEvaluateAsksAndThenRulesOutAHandOver(t *testing.T) {
	w, site := browsing(t, "")
	site.page("/", `<input aria-label="Code">`)
	person, bot := w.serve(), w.agent()
	field := bot.open(site.URL).ref(`textbox "Code"`)
	for _, answer := range []string{"deny", "allow"} {
		finish := bot.start("browser_evaluate", args{"function": `async () => (await fetch("/` + answer + `")).status`})
		q := person.next("tool")
		wantIn(t, q.Detail, `fetch("/`+answer)
		person.answer(q, answer, "")
		if answer == "deny" {
			finish().fails("rejected")
		} else {
			finish().ok("200")
		}
		if arrived := slices.ContainsFunc(site.received("GET"), func(r received) bool { return r.target == "/"+answer }); arrived != (answer == "allow") {
			t.Errorf("after %s, the script's request arrived: %t", answer, arrived)
		}
	}
	bot.call("pause_for_human", args{"kind": "code", "reason": "2FA", "target": field}).fails("denied", "browser.evaluate")

	bot.call("browser_close", nil).ok()
	finish := bot.start("pause_for_human", args{"kind": "code", "reason": "2FA", "target": bot.open(site.URL).ref(`textbox "Code"`)})
	q := person.next("human")
	bot.call("browser_snapshot", nil).fails("denied", "the person has the page")
	_, err := fmt.Fprintf(person.answers, `{"id":%q,"answer":"allow","code":"481516"}`+"\n", q.ID)
	must(t, err)
	finish().ok()
	bot.call("browser_evaluate", args{"function": `() => document.querySelector("input").value`}).fails("denied", "browser.evaluate")
	person.wantAsked(3)
}

func TestADownloadIsCheckedAndUploadedOnlyAfterAYes(t *testing.T) {
	w, site := browsing(t, "")
	const report = "day,total\n1,40\n"
	for name, content := range map[string]string{"report.csv": report, "setup.pdf": "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 100)} {
		site.mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename="+name)
			_, _ = io.WriteString(w, content)
		})
	}
	site.page("/", `<a href="/report.csv">Report</a> <a href="/setup.pdf">Setup</a>
		<input type="file" aria-label="Attach" onchange="this.files[0].text().then(text => got.textContent = 'page read ' + text)"><p id="got">`)
	person, bot := w.serve(), w.agent()
	page := bot.open(site.URL)
	bot.call("browser_click", args{"target": page.ref(`link "Report"`)}).ok("downloads/report.csv")
	bot.call("browser_click", args{"target": page.ref(`link "Setup"`)}).ok("downloads.types")
	if list := bot.call("file_list", nil).ok("report.csv").text; strings.Contains(list, "setup") {
		t.Errorf("the executable was kept: %s", list)
	}

	bot.call("browser_click", args{"target": page.ref(`"Attach"`)}).ok("File chooser")
	if got := bot.call("browser_file_upload", args{"paths": []string{"/etc/passwd"}}); !got.failed {
		t.Errorf("a file from outside gave %s", got.text)
	}
	finish := bot.start("browser_file_upload", args{"paths": []string{"downloads/report.csv"}})
	q := person.next("tool")
	wantIn(t, q.raw, "report.csv", fmt.Sprintf(`"size":%d`, len(report)), fmt.Sprintf("%x", sha256.Sum256([]byte(report))))
	person.answer(q, "allow", "")
	finish().ok()
	bot.call("browser_wait_for", args{"text": "page read day,total"}).ok()
}

func TestBadPagesGetABoundedAnswer(t *testing.T) {
	w, site := browsing(t, "")
	site.page("/alert", `<script>alert("hello")</script><p>After`)
	site.page("/spin", `<p>Busy</p><script>for (;;) {}</script>`)
	site.page("/table", "<table>"+strings.Repeat("<tr><td>order<td>1<td>2<td><a href=#>edit</a>", 10_000)+"</table><button>Next</button>")
	site.page("/popups", `<button onclick="setInterval(() => open('/fine'), 1)">Go</button>`)
	site.page("/fine", `<p>Fine`)
	bot := w.agent()
	bot.open(site.URL+"/alert").ok("hello", "browser_handle_dialog")
	bot.call("browser_handle_dialog", args{"accept": true}).ok("After")
	bot.open(site.URL + "/spin").ok("script")
	if table := bot.open(site.URL+"/table").ok(`button "Next"`, "browser_find"); len(table.text) > 65_000 {
		t.Errorf("the table's snapshot has %d bytes", len(table.text))
	}
	bot.call("browser_click", args{"target": bot.open(site.URL + "/popups").ref(`button "Go"`)}).ok()
	if tabs := bot.call("browser_tabs", args{"action": "list"}).ok().text; strings.Contains(tabs, "- 10:") {
		t.Errorf("more than limits.tabs are open:\n%s", tabs)
	}
	bot.open(site.URL + "/fine").ok("Fine")
}
