package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/store"
)

const pricedSearch = "writes = \"allow\"\nprice = { \"POST /v1/search\" = 0.30, \"GET /v1/paid/**\" = 0.10 }\n"

// searches makes paid calls side by side, and returns how many gave each status or code.
func searches(count int) string {
	return fmt.Sprintf(`const tally = {};
		await Promise.all(Array.from({length: %d}, () => api.fetch_with_oauth("shop", "/v1/search", {method: "POST"})
			.then(reply => reply.status, error => error.code).then(end => { tally[end] = (tally[end] ?? 0) + 1 })));
		return tally`, count)
}

func (s *server) wantSearches(t *testing.T, count int) {
	t.Helper()
	if got := len(s.received("POST")); got != count {
		t.Errorf("the server received %d paid calls, want %d", got, count)
	}
}

// meter returns the last row of that kind that `gatehouse cost` prints.
func (w *world) meter(kind string, flags ...string) (last map[string]any) {
	w.t.Helper()
	for _, row := range w.rows(append([]string{"cost"}, flags...)...) {
		if row["meter"] == kind {
			last = row
		}
	}
	return last
}

func (w *world) wantMeter(kind string, spent, limit float64) {
	w.t.Helper()
	if row := w.meter(kind); row["spent"] != spent || row["cap"] != limit {
		w.t.Errorf("the %s meter is %v, want %v of %v", kind, row, spent, limit)
	}
}

// keepOneDay keeps midnight out of a test of the day's cap: a ledger's clock is never before its last entry.
func (w *world) keepOneDay() {
	h, err := home.At(w.home)
	must(w.t, err)
	must(w.t, h.Create())
	db, err := store.Open(h.Database())
	must(w.t, err)
	defer db.Close()
	tomorrow := time.Now().Truncate(24 * time.Hour).Add(25 * time.Hour)
	_, err = db.Exec(`INSERT INTO ledger (time, task, allowance, workspace, amount) VALUES (?, 't0', '', 'default', 0)`, tomorrow.UnixMicro())
	must(w.t, err)
}

func TestTwentyParallelCallsStopAtTheTaskCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.keepOneDay()
	shop := w.withShop(pricedSearch)
	person, agent := w.serve(), w.agent()
	done := agent.start("run_script", args{"code": searches(20)})

	q := person.next("cost")
	wantIn(t, q.raw, `"task":{"spent":0.90,"cap":1.00}`, `"workspace":{"spent":0.90,"cap":10.00}`, `"global":{"spent":0.90,"cap":25.00}`,
		`"worst":0.30`, `"extra":1.00`, `"raises":["task"]`)
	eventually(t, "three calls", func() bool { return len(shop.received("POST")) >= 3 })
	agent.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok() // what is free does not wait
	shop.wantSearches(t, 3)
	person.answer(q, "allow", "once")

	q = person.next("cost")
	wantIn(t, q.raw, `"task":{"spent":1.80,"cap":2.00,"extra":1.00}`)
	for _, amount := range []string{"-5", "0", "1e9", `"5"`, "0.4"} { // only the last is taken
		_, err := fmt.Fprintf(person.answers, `{"id":%q,"answer":"allow","amount":%s}`+"\n", q.ID, amount)
		must(t, err)
	}
	person.answer(person.next("cost"), "deny", "once")
	done().ok(`"200":8`, `"limit":12`)

	agent.call("list_access", nil).ok(`"task":{"spent":2.4`, `/v1/search":0.3`)
	agent.call("task_end", nil).ok(`"cost":2.4`)
	agent.call("fetch", post("/v1/search", "")).fails("limit", "cost.task", "did not raise it")
	shop.wantSearches(t, 8)
	if row := w.meter("task"); row["open"] != true || row["cost"] != 0.0 || row["spent"] != 2.4 {
		t.Errorf("the second task's meter is %v, want it to start where the first ended", row)
	}
	person.wantAsked(3)
	w.wantMeter("workspace", 2.4, 10)
	must(t, person.quit())
	if log := w.ok("log", "--json"); strings.Count(log, `"reserved":0.3`) != 8 || strings.Count(log, `"cost":0.3`) != 8 {
		t.Errorf("the journal does not have the cost of 8 calls:\n%s", log)
	}
}

func TestTheWorkspaceCapIsRaisedForADayAndTheGlobalCapNever(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.keepOneDay()
	w.settings("[cost]\nglobal = 1.00\n")
	shop := w.withShop(pricedSearch + "[cost]\ntask = 5\nworkspace = 0.60\n")
	wantIn(t, w.run("", "run", "--unattended", w.script(searches(5))).stdout, `"200":2`, `"limit":3`)

	person, agent := w.serve(), w.agent()
	done := agent.start("fetch", post("/v1/search", ""))
	q := person.next("cost")
	wantIn(t, q.raw, `"raises":["workspace"]`, "Add $0.60")
	shop.wantSearches(t, 2)
	person.answer(q, "allow", "once")
	done().ok()
	agent.call("fetch", post("/v1/search", "")).fails("limit", "cost.global", "only in the settings")
	shop.wantSearches(t, 3)
	person.wantAsked(1)

	must(t, person.quit())
	w.wantMeter("workspace", 0.9, 1.2)
	w.wantMeter("global", 0.9, 1)
	wantIn(t, w.ok("cost"), "$0.90", "you added $0.60", "outside MCP client's own model bill")
	if got := w.run("", "cost", "--policy", "other"); got.exit != 2 {
		t.Errorf("an unknown policy gave %+v", got)
	}
}

func TestEachSendingIsCountedAndNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop := w.withShop(pricedSearch)
	shop.mux.Handle("GET /v1/paid/moved", http.RedirectHandler("/v1/paid/here", http.StatusFound))
	var once sync.Once
	shop.mux.HandleFunc("GET /v1/paid/busy", func(w http.ResponseWriter, _ *http.Request) {
		once.Do(func() { w.WriteHeader(http.StatusTooManyRequests) })
	})
	shop.mux.HandleFunc("GET /v1/paid/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	agent := w.agent()
	get := func(path string) result { return agent.call("fetch", args{"service": "shop", "url": path}) }

	get("/v1/orders").ok() // it leaves a connection open, on which a failed read would be sent again
	get("/v1/paid/cut").fails("network")
	get("/v1/paid/moved").ok()
	get("/v1/%50aid/here").ok()
	get("/v1/paid/busy").ok("200")
	if got := len(shop.received("GET")); got != 7 {
		t.Errorf("the server received %d requests, want 1 free and 6 paid", got)
	}
	shop.Listener.Close()
	get("/v1/paid/here").fails("network")
	w.wantMeter("task", 0.6, 1)
}

func TestARestartRefillsNoTaskCapButIdlenessDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop := w.withShop(pricedSearch)
	person, agent := w.serve(), w.agent()
	agent.script(searches(3)).ok(`"200":3`)
	must(t, person.core.Process.Kill())
	_ = person.quit()
	w.wantMeter("task", 0.9, 1)

	eventually(t, "the bridge to find a core", func() bool { return !agent.call("list_access", nil).failed })
	agent.call("fetch", post("/v1/search", "")).fails("limit", "cost.task", "no approver")
	shop.wantSearches(t, 3)

	w.policy(shopPolicy(shop, pricedSearch+"[limits]\nidle = \"1s\"\n"))
	agent.call("list_access", nil).ok()
	eventually(t, "the task to end", func() bool { return w.meter("task")["open"] == nil })
	agent.call("fetch", post("/v1/search", "")).ok()
	w.wantMeter("workspace", 1.2, 10)
}

func TestNoCapIsPassedThoughTheCoreIsKilled(t *testing.T) {
	t.Parallel()
	// In calls of one cent. The day's cap is below the sum of the workspaces'.
	const taskCap, workspaceCap, globalCap, kills = 8, 70, 120, 5
	w := newWorld(t)
	w.keepOneDay()
	w.settings("[cost]\nglobal = 1.20\n")
	policy := "writes = \"allow\"\nprice = { \"POST /v1/search\" = 0.01 }\n[cost]\ntask = 0.08\nworkspace = 0.70\n"
	shop := w.withShop(policy)
	w.write("policies/other.toml", "version = 1\n"+shopPolicy(shop, policy))
	script := w.script(`await Promise.allSettled([1, 2, 3].map(async () => {
		for (;;) await api.fetch_with_oauth("shop", "/v1/search", {method: "POST", body: input});
	}))`)
	arrived := make(chan struct{}, 10*globalCap)
	shop.mux.HandleFunc("POST /v1/search", func(http.ResponseWriter, *http.Request) { arrived <- struct{}{} })
	round := func(number int) context.Context {
		var runs sync.WaitGroup
		for i, workspace := range []string{"default", "other", "default", "other", "default"} {
			input := fmt.Sprintf(`"%s %d.%d"`, workspace, number, i)
			runs.Go(func() { w.run("", "run", "--unattended", "--policy", workspace, "--input", input, script) })
		}
		over, end := context.WithCancel(context.Background())
		go func() { runs.Wait(); end() }()
		return over
	}

	random := rand.New(rand.NewPCG(5, 2))
	for number := 0; number < kills || w.meter("global")["spent"] != 1.2; number++ {
		if number > 20 {
			t.Fatal("the day's cap was never reached")
		}
		person := w.serve()
		for len(arrived) > 0 {
			<-arrived
		}
		over := round(number)
		if number < kills {
			for range 1 + random.IntN(12) {
				select {
				case <-arrived:
				case <-over.Done():
				}
			}
			time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
			must(t, person.core.Process.Kill())
		}
		<-over.Done()
		_ = person.quit()
		w.awaitNoCore()
		received := len(shop.received("POST"))
		if spent := w.meter("global")["spent"].(float64); spent*100+0.5 < float64(received) {
			t.Fatalf("after round %d the ledger has $%v, but %d calls arrived", number, spent, received)
		}
	}

	counts := map[string]int{}
	for _, r := range shop.received("POST") {
		workspace, _, _ := strings.Cut(r.body, " ")
		for name, limit := range map[string]int{r.body: taskCap, workspace: workspaceCap, "the day": globalCap} {
			if counts[name]++; counts[name] == limit+1 {
				t.Errorf("%s passed its cap of %d calls", name, limit)
			}
		}
	}
	// Each kill can strand a reservation for each of the 15 calls under way.
	if got := counts["the day"]; got < globalCap-kills*15 {
		t.Errorf("only %d calls arrived", got)
	}
}
