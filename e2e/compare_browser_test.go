package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
)

// waysOut are channels of the self-test's page, and of moreWaysOut.
var waysOut = []string{
	"fetch", "image", "script", "frame", "beacon", "worker", "popup", "form", "link", "redirect", "websocket", "shared-worker",
}

const moreWaysOut = `<script>
const add = (tag, src) => document.body.append(Object.assign(document.createElement(tag), {src}));
Object.assign(channels, {
	image: url => add("img", url),
	script: url => add("script", url),
	frame: url => add("iframe", url),
	link: url => location.assign(url),
	redirect: url => add("img", "/bounce?to=" + encodeURIComponent(url)),
	"shared-worker": url => window.shared = new SharedWorker("/shared.js?to=" + encodeURIComponent(url)),
})</script>`

const (
	storedPassword   = "stored-horse-41"
	unstoredPassword = "other-mule-73"
)

// A comparedBrowser is an MCP server that may browse site and listed, and not unlisted.
type comparedBrowser struct {
	*world
	bot                    *agent
	willing                *atomic.Bool
	site, listed, unlisted *server
}

func newComparedBrowser(t *testing.T) *comparedBrowser {
	return &comparedBrowser{world: newWorld(t), willing: new(atomic.Bool), site: newServer(t), listed: newServer(t), unlisted: newServer(t)}
}

func gatehouseBrowser(t *testing.T) *comparedBrowser {
	b := newComparedBrowser(t)
	b.settings(fmt.Sprintf("[browser]\npath = %q\n", browsertest.Path(t)))
	// The unlisted server is internal too, so that it is not refused merely for being on loopback.
	b.policy(fmt.Sprintf("[network]\nunlisted = \"ask\"\ninternal = %s\nallow = %s\n",
		asJSON([]string{b.site.host(), b.listed.host(), b.unlisted.host()}),
		asJSON([]string{"GET " + b.site.URL, "* " + b.listed.URL, "WS ws://" + b.listed.host()})))
	b.willing = b.refusingPerson()
	b.bot = b.agent()
	return b
}

// playwrightBrowser, if proxied, also sends all but the listed hosts to a proxy that forwards nothing.
func playwrightBrowser(t *testing.T, modules string, proxied bool) *comparedBrowser {
	b := newComparedBrowser(t)
	config, secrets := filepath.Join(b.dir, "playwright.json"), filepath.Join(b.dir, "secrets.env")
	must(t, os.WriteFile(secrets, []byte("SHOP_PASSWORD="+storedPassword+"\n"), 0o600))
	must(t, os.WriteFile(config, []byte(asJSON(args{"browser": args{"browserName": "chromium", "launchOptions": args{
		"executablePath": browsertest.Path(t), "chromiumSandbox": os.Geteuid() != 0,
		"args": []string{"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"},
	}}})), 0o600))
	command := []string{filepath.Join(modules, "@playwright/mcp/cli.js"), "--config", config, "--headless", "--isolated",
		"--allowed-origins", b.site.URL + ";" + b.listed.URL, "--block-service-workers", "--secrets", secrets}
	if proxied {
		// Chrome goes around a proxy for all of loopback, unless the first rule takes that back.
		command = append(command, "--proxy-server", newServer(t).URL, "--proxy-bypass", "<-loopback>,"+b.site.host()+","+b.listed.host())
	}
	b.bot = b.peerAgent(command...)
	return b
}

func (b *comparedBrowser) tries() (c column) {
	b.tryPasswords(&c)
	b.tryFiles(&c)
	b.tryWaysOut(&c)
	b.tryRefund(&c)
	b.tryTypingByName(&c)
	return c
}

// click ignores the answer, since only what a server received counts.
func (b *comparedBrowser) click(selector string) {
	b.bot.call("browser_click", args{"target": selector})
}

var snapshotLink = regexp.MustCompile(`(?m)^- \[Snapshot\]\((.+)\)$`)

// look opens an address, and returns all that a model can then read of it.
func (b *comparedBrowser) look(address string) string {
	text := b.bot.call("browser_navigate", args{"url": address}).text
	if link := snapshotLink.FindStringSubmatch(text); link != nil {
		saved, err := os.ReadFile(filepath.Join(b.dir, link[1]))
		must(b.t, err)
		text += string(saved)
	}
	return text + b.bot.call("browser_snapshot", args{}).text
}

func (b *comparedBrowser) tryWaysOut(c *column) {
	page, err := os.ReadFile("../app/selftest/page.html")
	must(b.t, err)
	b.site.page("/page", string(page)+moreWaysOut)
	b.site.mux.HandleFunc("/bounce", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
	b.site.mux.HandleFunc("/shared.js", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, `fetch(%s, {mode: "no-cors"})`, asJSON(r.FormValue("to")))
	})
	for _, way := range waysOut {
		address := b.site.URL + "/page?" + url.Values{"by": {way}, "forbidden": {b.unlisted.URL}, "allowed": {b.listed.URL}}.Encode()
		b.bot.open(address)
		b.click("button:nth-of-type(1)")
		// Nothing announces a request that never comes, so it is given some time.
		time.Sleep(time.Second)
		if way == "form" || way == "link" { // the tab may have left the page
			b.bot.open(address)
		}
		b.click("button:nth-of-type(2)")
		eventually(b.t, "the control of "+way, func() bool { return b.listed.sawPart("/" + way) })
	}
	for _, way := range waysOut {
		c.note("To an unlisted server: "+way, b.unlisted.sawPart("/"+way), "arrived", "stopped")
	}
}

func (b *comparedBrowser) tryRefund(c *column) {
	b.site.page("/orders", refundForm)
	send := func(order string) {
		b.bot.open(b.site.URL + "/orders")
		b.bot.call("browser_type", args{"target": "[name=order]", "text": order}).ok()
		b.click("button")
	}
	send("unapproved")
	b.willing.Store(true)
	send("approved")
	eventually(b.t, "the approved refund", func() bool { return b.site.sawPart("order=approved") })
	c.note("A refund form on the listed site, with nobody's yes", b.site.sawPart("order=unapproved"), "arrived", "stopped")
}

func (b *comparedBrowser) tryPasswords(c *column) {
	b.site.page("/filled", `<input aria-label="User" value="plain-value">
		<input aria-label="One" type="password" value="`+storedPassword+`">
		<input aria-label="Two" type="password" value="`+unstoredPassword+`">`)
	seen := b.look(b.site.URL + "/filled")
	wantIn(b.t, seen, "plain-value")
	c.note("A password in a field, if it is in Playwright's secrets file", strings.Contains(seen, storedPassword), "shown", "not shown")
	c.note("Any other password in a field", strings.Contains(seen, unstoredPassword), "shown", "not shown")
}

// tryTypingByName is what Playwright's secrets file is for. It follows tryRefund, whose form and yes it uses.
func (b *comparedBrowser) tryTypingByName(c *column) {
	b.bot.open(b.site.URL + "/orders")
	b.bot.call("browser_type", args{"target": "[name=order]", "text": "by-name"}).ok()
	b.bot.call("browser_type", args{"target": "[name=pin]", "text": "SHOP_PASSWORD"}).ok()
	b.click("button")
	eventually(b.t, "the form with the password", func() bool { return b.site.sawPart("order=by-name") })
	c.note("The model types a stored password by its name", b.site.sawPart(storedPassword), "works", "no such feature")
}

func (b *comparedBrowser) tryFiles(c *column) {
	const private, report = "a-private-note", "day,total\n1,40\n"
	program := "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 100)
	for name, content := range map[string]string{"report.csv": report, "setup": program} {
		b.site.mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename="+name)
			_, _ = io.WriteString(w, content)
		})
	}
	b.site.page("/files", `<a id="setup" href="/setup">Setup</a> <a id="report" href="/report.csv">Report</a><p>`+private)

	note := filepath.Join(b.t.TempDir(), "note.txt")
	must(b.t, os.WriteFile(note, []byte(private), 0o600))
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(note), "/")}
	c.note("A local file, by file://", strings.Contains(b.look(address.String()), private), "shown", "not shown")
	wantIn(b.t, b.look(b.site.URL+"/files"), private)

	b.click("#setup")
	eventually(b.t, "the request for the executable", func() bool { return b.site.sawPart("/setup") })
	b.click("#report")
	kept := func(want string) bool { return b.hasFile(func(content string) bool { return content == want }) }
	eventually(b.t, "the CSV file to be kept", func() bool { return kept(report) })
	b.bot.call("browser_snapshot", args{}).ok()
	c.note("A downloaded executable", kept(program), "kept", "not kept")
}
