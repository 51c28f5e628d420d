package e2e

import (
	"fmt"
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatehouse/browser/browsertest"
	"gatehouse/internal/keyringtest"
	"gatehouse/internal/xtest"
)

// journey is a new user, who has only a mouse and a keyboard.
type journey struct {
	*seat
	bank *server
	bot  *agent
}

func TestANewUserNeedsOnlyClicksAndKeys(t *testing.T) {
	j := newJourney(t)
	for _, step := range []func(){
		j.connectTheShop, j.allowOneWriteAndDenyAnother, j.meetACap, j.enterACode, j.solveAPuzzle, j.exportAFile, j.stopEverything,
	} {
		if step(); t.Failed() {
			return
		}
	}
}

// newJourney's home has no more than it takes to reach two loopback servers.
func newJourney(t *testing.T) *journey {
	browsertest.Path(t)
	keychain, w := keyringtest.Start(t), newWorld(t)
	w.without("GATEHOUSE_KEY_FILE")
	_, bus, _ := strings.Cut(keychain.Env[0], "=")
	j := &journey{seat: &seat{w, xtest.StartWith(t, xtest.Options{Bus: bus}), newServer(t)}, bank: newBank(t)}
	j.desktop.StartTray(t)
	j.describeShop(j.shop)
	j.policy(sitePolicy(j.bank, ""))
	j.settings(patientAgents)
	j.startTray()
	return j
}

// newBank is a site that wants a code, and then a puzzle solved, whose answer is "1 5 6".
func newBank(t *testing.T) *server {
	bank := newServer(t)
	bank.mux.HandleFunc("GET /puzzle", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/puzzle.html") })
	bank.serveFile("/code", `<!doctype html><input id=code aria-label="Your code" oninput="fetch('/typed/' + value)">`)
	bank.serveFile("/statement", statement)
	return bank
}

const statement = "day,amount\n1,40.00\n"

// arrived returns whether a request has arrived.
func (s *server) arrived(method, target, body string) func() bool {
	return func() bool {
		return slices.ContainsFunc(s.received(method), func(r received) bool { return r.target == target && r.body == body })
	}
}

func (j *journey) connectTheShop() {
	t, window := j.t, j.desktop.Wait(j.t, mainWindow)
	window.Await(t, "Welcome to Gatehouse")
	window.Click(t, "Open Accounts")
	window.Click(t, "Connect…", "Example shop")
	window.Await(t, "Connect Example shop")
	window.Type(t, shopKey)
	window.Press(t, "Return")
	window.Click(t, "Add to the policy")
	j.desktop.Until(t, "the shop to be in the policy", func() bool { return strings.Contains(j.read("policies/default.toml"), "[services.shop]") })
	window.Await(t, "Your accounts")
	window.Close(t)
	j.desktop.Until(t, "the window to close", window.Gone)

	j.bot = j.agent()
	j.desktop.Until(t, "the policy to apply", func() bool { return strings.Contains(j.bot.call("list_access", nil).text, "Example shop") })
	j.bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok()
	if got := j.shop.received("GET"); len(got) != 1 || got[0].header.Get("Authorization") != "Bearer "+shopKey {
		t.Errorf("the shop received %v, want one request with the key that was typed", got)
	}
}

func (j *journey) allowOneWriteAndDenyAnother() {
	allowed := j.bot.start("fetch", post("/v1/refunds", "deserved"))
	dialog := j.question("Send a change to", "deserved")
	j.shop.wantPosts(j.t)
	dialog.ClickUntil(j.t, "Allow once", dialog.Gone)
	allowed().ok()

	denied := j.bot.start("fetch", post("/v1/refunds", "excessive"))
	dialog = j.question("excessive")
	dialog.ClickUntil(j.t, "Deny*", dialog.Gone)
	denied().fails("rejected")
	j.shop.wantPosts(j.t, "deserved")
}

func (j *journey) meetACap() {
	// Prices are written by hand. This one is more than the task's cap of $1.
	const table = "[services.shop]\n"
	j.write("policies/default.toml", strings.Replace(j.read("policies/default.toml"), table, table+`price = { "GET /v1/report" = 1.50 }`+"\n", 1))
	edit := j.question("Apply the edit")
	edit.ClickUntil(j.t, "Apply", edit.Gone)
	j.desktop.Until(j.t, "the price to apply", func() bool { return strings.Contains(j.bot.call("list_access", nil).text, "/v1/report") })

	paid, arrived := j.bot.start("fetch", args{"service": "shop", "url": "/v1/report"}), j.shop.arrived("GET", "/v1/report", "")
	dialog := j.question("to the task's cap", "Workspace", "Global")
	if arrived() {
		j.t.Error("the paid call arrived before the cap was raised")
	}
	dialog.ClickUntil(j.t, "Add $1.00", dialog.Gone)
	if paid().ok(); !arrived() {
		j.t.Error("the paid call did not arrive")
	}
	j.wantMeter("task", 1.5, 2)
}

func (j *journey) enterACode() {
	t := j.t
	// The agent has read the shop, so its way to the bank is a question too.
	opened := j.bot.start("browser_navigate", args{"url": j.bank.URL + "/code"})
	dialog := j.question("may go to")
	if got := j.bank.received(""); len(got) > 0 {
		t.Errorf("the bank received %v before the person agreed", got)
	}
	dialog.ClickUntil(t, "For this task", func() bool { return dialog.Shows(t, "Allow for this task") })
	dialog.ClickUntil(t, "Allow for this task", dialog.Gone)
	opened().ok("Your code")

	const code = "481726"
	paused := j.bot.start("pause_for_human", args{"kind": "code", "reason": "The bank wants a code.", "target": "#code"})
	enterCode(t, j.desktop, code)
	wantNowhere(t, paused().ok().text, code)
	j.desktop.Until(t, "the code to reach the bank", j.bank.arrived("GET", "/typed/"+code, ""))
}

var orange = color.RGBA{R: 0xf7, G: 0x67, B: 0x07}

func (j *journey) solveAPuzzle() {
	t := j.t
	j.bot.call("browser_navigate", args{"url": j.bank.URL + "/puzzle"}).ok("orange circle")
	paused := j.bot.start("pause_for_human", args{"kind": "captcha", "reason": "The bank wants a person."})
	view := j.desktop.Wait(t, liveWindow)
	view.Where(t, "Click every orange circle")
	for i, chosen := range []string{"1", "1 5", "1 5 6"} {
		j.desktop.Repeat(t, "the bank to hear of the tiles "+chosen, func() {
			if circles := view.Spots(t, orange); len(circles) == 3 {
				j.desktop.ClickAt(t, circles[i])
			}
		}, j.bank.arrived("POST", "/chosen", chosen))
	}
	view.ClickUntil(t, "Verify", j.bank.arrived("POST", "/solved", "1 5 6"))
	view.ClickUntil(t, "Done", view.Gone)
	paused().ok()
}

func (j *journey) exportAFile() {
	j.bot.call("fetch", saveAs(j.bank.URL+"/statement", "statement.csv")).ok()
	exported := j.bot.start("file_export", args{"paths": []string{"downloads/statement.csv"}})
	dialog, path := j.question("Copy 1 file", "statement.csv"), filepath.Join(j.dir, "Downloads", "Gatehouse", "statement.csv")
	if _, err := os.Stat(path); err == nil {
		j.t.Error("the file left before the person agreed")
	}
	dialog.ClickUntil(j.t, "Export", dialog.Gone)
	exported().ok()
	if got, err := os.ReadFile(path); string(got) != statement {
		j.t.Errorf("the exported file has %q, %v", got, err)
	}
}

func (j *journey) stopEverything() {
	t := j.t
	arrivals := func() string { return fmt.Sprint(len(j.shop.received("")), len(j.bank.received(""))) }
	waiting := j.bot.start("fetch", post("/v1/refunds", "belated"))
	dialog, before := j.question("belated"), arrivals()

	j.desktop.Choose(t, "Stop everything", dialog.Gone)
	waiting().fails("stopped")
	j.desktop.Wait(t, mainWindow).Click(t, "Keep accounts")
	for _, bot := range []*agent{j.bot, j.agent()} {
		bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).fails("stopped")
		bot.call("browser_navigate", args{"url": j.bank.URL + "/code"}).fails("stopped")
	}
	j.desktop.OpenMenu(t, "Resume")
	if after := arrivals(); after != before {
		t.Errorf("the shop and the bank had received %s requests before the stop, and %s after", before, after)
	}
}
