package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gatehouse/internal/pgtest"
)

const ledgerPassword = "correct-horse-battery"

// joinFleet makes a member whose searches at the shop cost a cent.
func joinFleet(t *testing.T, database *pgtest.Server, shop *server, name string) *world {
	database.SQL(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' IN ROLE gatehouse_member", name, ledgerPassword))
	w := newWorld(t)
	w.settings(fmt.Sprintf("[cost]\nledger = \"postgres://127.0.0.1:%d/postgres\"\nmember = %q\n", database.Port, name))
	w.describeShop(shop)
	w.policy(shopPolicy(shop, "writes = \"allow\"\nprice = { \"POST /v1/search\" = 0.01 }\n[cost]\ntask = 10\n[limits]\nrequests = 1000000\nscript_time = \"10m\"\n"))
	wantIn(t, w.run(`{"key":"`+shopKey+`"}`, "connect", "shop", "--stdin").stdout, "Connected")
	wantIn(t, w.run(`{"password":"`+ledgerPassword+`"}`, "connect", "ledger", "--stdin").stdout, "only to postgres://127.0.0.1:")
	return w
}

func TestEightCoresNeverPassTheFleetCap(t *testing.T) {
	t.Parallel()
	const limit, atOnce = 300, 2 // cents; calls that each core has under way
	database, shop := pgtest.Start(t), newServer(t)
	database.SQL(newWorld(t).ok("fleet", "schema"))
	var worlds []*world
	var cores []*approver
	for i := range 8 {
		w := joinFleet(t, database, shop, fmt.Sprint("member", i))
		worlds, cores = append(worlds, w), append(cores, w.serve())
	}
	var racing sync.WaitGroup
	race := func(w *world) {
		script := w.script(fmt.Sprintf(`await Promise.all(Array.from({length: %d}, async () => {
			for (;;) try { await api.fetch_with_oauth("shop", "/v1/search", {method: "POST"}) } catch (error) {
				if (error.message.includes("$3.00 of $3.00")) return;
				if (error.code != "limit") throw error;
				await new Promise(wake => setTimeout(wake, 300));
			}}))`, atOnce))
		racing.Go(func() { t.Log(w.run("", "run", script)) })
	}
	// The cap is raised in steps, so that money is left after each mishap however fast the cores are.
	raise := func(cents, awaited int) {
		database.SQL(fmt.Sprintf("SELECT gatehouse_admin.set_cap(%d / 100.0)", cents))
		eventually(t, "paid calls", func() bool { return len(shop.received("POST")) >= awaited })
	}
	for _, w := range worlds {
		race(w)
	}
	eventually(t, "every core's task", func() bool {
		return database.SQL("SELECT count(DISTINCT usename) FROM pg_stat_activity WHERE application_name = 'gatehouse'") == "8"
	})
	shop.wantSearches(t, 0)
	for round, mode := range []string{"immediate", "fast"} {
		raise(100*(round+1), 100*round+20)
		must(t, cores[round].core.Process.Kill())
		database.Stop(mode)
		_ = cores[round].quit() // it was killed
		worlds[round].serve()
		race(worlds[round])
		database.Resume()
	}
	raise(limit, 0)
	racing.Wait()

	// Only a call that was under way at a mishap may be paid for and not sent.
	got := len(shop.received("POST"))
	if t.Logf("the server received %d calls of %d", got, limit); got > limit || got < limit-2*8*atOnce {
		t.Error("that is over the cap, or not near it")
	}
	w := worlds[7]
	w.wantMeter("fleet", 3, 3)
	wantIn(t, w.ok("cost"), "all members", w.meter("member")["member"].(string))
	wantIn(t, w.run("", "run", w.script(searches(1))).stdout, `"limit":1`)

	database.Stop("fast")
	agent := w.agent()
	agent.call("fetch", post("/v1/search", "")).fails("limit", "cannot be reached", strconv.Itoa(database.Port))
	agent.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok()
	agent.call("run_script", args{"code": "return 1"}).ok()
	shop.wantSearches(t, got)
	if down := w.run("", "cost"); down.exit != 1 || !strings.Contains(down.stdout, "all workspaces") {
		t.Errorf("without the database, cost gave %+v", down)
	}
}

func TestTheTeamsLedgerHoldsAndItsPasswordIsShownNowhere(t *testing.T) {
	t.Parallel()
	database, shop, l := pgtest.Start(t), newServer(t), newLead(t)
	database.SQL(l.ok("fleet", "schema") + fmt.Sprintf(
		"SELECT gatehouse_admin.set_cap(0.01); CREATE ROLE laptop1 LOGIN PASSWORD '%s' IN ROLE gatehouse_member", ledgerPassword))
	ledger := fmt.Sprintf("[cost]\nledger = \"postgres://127.0.0.1:%d/postgres\"\n", database.Port)
	l.settings("[cost]\nmember = \"laptop1\"\n")
	l.describeShop(shop)
	l.policy(shopPolicy(shop, "writes = \"allow\"\nprice = { \"POST /v1/search\" = 0.01 }\n"))
	l.publish(1, ledger)
	var shown []string
	run := func(stdin string, args ...string) {
		got := l.run(stdin, args...)
		shown = append(shown, got.stdout, got.stderr)
	}
	run(`{"key":"`+shopKey+`"}`, "connect", "shop", "--stdin")
	run(`{"password":"`+ledgerPassword+`"}`, "connect", "ledger", "--stdin")
	shop.mux.HandleFunc("GET /v1/orders/notes", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, []string{"a note", ledgerPassword, base64.StdEncoding.EncodeToString([]byte(ledgerPassword))})
	})

	// The core starts with no ledger, and masks the password before any paid call once there is one.
	l.publish(2, "")
	person, bot := l.serve(), l.agent()
	l.publish(3, ledger)
	notes := func() string {
		return bot.call("fetch", args{"service": "shop", "url": "/v1/orders/notes"}).ok("a note").text
	}
	eventually(t, "the mask", func() bool { return !strings.Contains(notes(), ledgerPassword) })
	shown = append(shown, notes(), bot.script(fmt.Sprintf("console.log(%q); throw new Error(%[1]q)", ledgerPassword)).text)
	bot.call("fetch", post("/v1/search", "")).ok()
	shown = append(shown, bot.call("fetch", post("/v1/search", "")).fails("limit", "cost.fleet").text, bot.call("list_access", nil).ok(`"team"`).text)

	database.SQL(fmt.Sprintf(`CREATE OR REPLACE FUNCTION gatehouse_admin.commit_durably() RETURNS void LANGUAGE plpgsql AS $$ BEGIN RAISE 'I know %[1]s'; END $$;
		CREATE OR REPLACE FUNCTION gatehouse.today() RETURNS TABLE (cap bigint, member text, spent bigint) LANGUAGE plpgsql AS $$ BEGIN RAISE 'I know %[1]s'; END $$`, ledgerPassword))
	shown = append(shown, bot.call("fetch", post("/v1/search", "")).fails("limit", "I know").text)
	must(t, person.quit())
	shop.wantSearches(t, 1)
	run("", "cost")
	wantIn(t, shown[len(shown)-1], "I know")
	run("", "log", "--json")
	must(t, filepath.WalkDir(l.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // what has gone shows nothing
			shown = append(shown, path+"\n"+string(data))
		}
		return err
	}))
	for _, text := range shown {
		if strings.Contains(text, ledgerPassword) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(ledgerPassword))) {
			t.Errorf("the password is in %.300q", text)
		}
	}
}
