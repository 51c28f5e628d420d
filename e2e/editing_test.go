package e2e

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/websocket"
)

func TestAMissingOrEmptyPolicyAllowsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person := w.withSite(""), w.serve()
	w.write("policies/empty.toml", "")
	w.write("policies/broken.toml", "version = 1\n[network]\nalow = [\"* http://*:*\"]\n")
	fetch := args{"url": site.URL}
	w.agent("--policy", "empty").call("fetch", fetch).fails("denied")
	w.agent("--policy", "missing").call("fetch", fetch).fails("denied")
	w.agent("--policy", "broken").call("fetch", fetch).fails("denied", "broken.toml:3:1", "allow")
	person.wantAsked(0)
	if got := site.connections.Load(); got != 0 {
		t.Errorf("the server saw %d connections", got)
	}
	w.agent().call("fetch", fetch).ok()
}

func TestEditsNarrowAtOnceWidenByLeaveAndNeverBreak(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person, bot := w.withSite(""), w.serve(), w.agent()
	get := func(path string) result { return bot.call("fetch", args{"url": site.URL + path}) }
	get("/first").ok()

	w.policy("[network\n")
	get("/while-broken").ok()
	bot.call("list_access", nil).ok("last good policy", "default.toml:2")

	w.policy(sitePolicy(site, `deny = ["* `+site.URL+`/admin/**"]`))
	get("/admin/narrowed").fails("denied", "/admin/**")

	w.policy(sitePolicy(site, ""))
	get("/admin/waiting").fails("denied")
	q := person.next("policy")
	wantIn(t, q.Detail, "/admin/**")
	person.answer(q, "allow", "")
	eventually(t, "the wider policy", func() bool { return !get("/admin/widened").failed })

	var paths []string
	for _, r := range site.received("") {
		paths = append(paths, r.target)
	}
	if got, want := strings.Join(paths, " "), "/first /while-broken /admin/widened"; got != want {
		t.Errorf("the server received %s, want %s", got, want)
	}
}

func TestADenyWithdrawsTheQuestionThatWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "too late"))
	q := person.next("request")
	w.policy(shopPolicy(shop, `deny = ["POST /v1/refunds"]`))
	person.awaitClosed(q)
	finish().fails("denied", "POST /v1/refunds")
	shop.wantPosts(t)
}

func TestADenyStopsAScriptMidLoopDespiteAGrantAndAWideningBesideIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "first"))
	person.answer(person.next("request"), "allow", "task")
	finish().ok()
	finish = bot.start("run_script", args{"code": `for (;;) {
		await api.fetch_with_oauth("shop", "/v1/refunds", {method: "POST", body: "again"})
		await new Promise(done => setTimeout(done, 20))
	}`})
	eventually(t, "the loop", func() bool { return len(shop.received("POST")) > 2 })
	w.policy(shopPolicy(shop, `deny = ["POST /v1/refunds"]`+"\n[limits]\ntabs = 99"))
	wantIn(t, person.next("policy").Detail, "limits.tabs: raised", "holds already")
	finish().fails("denied", "POST /v1/refunds")
}

func TestALoweredLimitHoldsARunningTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("")
	bot := w.agent()
	bot.call("fetch", args{"url": site.URL}).ok()
	w.policy(sitePolicy(site, "[limits]\nrequests = 1"))
	bot.call("fetch", args{"url": site.URL}).fails("limit", "limits.requests")
}

func TestALoweredCostCapHoldsARunningTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(pricedSearch), w.serve(), w.agent()
	bot.call("fetch", post("/v1/search", "")).ok()
	w.policy(shopPolicy(shop, pricedSearch+"[cost]\ntask = 0.70"))
	bot.call("fetch", post("/v1/search", "")).ok()
	finish := bot.start("fetch", post("/v1/search", ""))
	q := person.next("cost")
	wantIn(t, q.raw, `"task":{"spent":0.60,"cap":0.70}`)
	person.answer(q, "deny", "once")
	finish().fails("limit", "cost.task")
	shop.wantSearches(t, 2)
}

func TestADenyWithdrawsAQuestionAboutAFlow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	person, bot := w.serve(), w.agent()
	bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok()
	finish := bot.start("fetch", args{"url": elsewhere.URL + "/out"})
	q := person.next("flow")
	w.write("policies/default.toml", strings.Replace(w.read("policies/default.toml"), "[network]", "[network]\ndeny = ['* "+elsewhere.URL+"']", 1))
	person.awaitClosed(q)
	finish().fails("denied", "network.deny")
	wantUnreached(t, elsewhere)
}

func TestAClientIsToldOfAHiddenTool(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("")
	var told atomic.Int32
	client := sdk.NewClient(&sdk.Implementation{Name: "test agent", Version: "1"}, &sdk.ClientOptions{
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { told.Add(1) },
	})
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: w.command("mcp")}, nil)
	must(t, err)
	defer session.Close()
	for _, hidden := range []string{"fetch", "run_script"} {
		before := told.Load()
		w.policy("[tools]\ndeny = ['" + hidden + "']")
		eventually(t, "tools/list_changed", func() bool { return told.Load() > before })
		eventually(t, "the list without "+hidden, func() bool {
			list, err := session.ListTools(t.Context(), nil)
			must(t, err)
			return !slices.ContainsFunc(list.Tools, func(tool *sdk.Tool) bool { return tool.Name == hidden })
		})
	}
}

func TestADenyClosesAnOpenWebSocket(t *testing.T) {
	w, site := browsing(t, "")
	policy := "[network]\ninternal = ['" + site.host() + "']\nallow = ['GET " + site.URL + "', 'WS ws://" + site.host() + "']\n"
	w.policy(policy)
	var messages atomic.Int32
	var closed atomic.Bool
	site.mux.Handle("/socket", websocket.Server{Handler: func(conn *websocket.Conn) {
		for text := ""; websocket.Message.Receive(conn, &text) == nil; {
			messages.Add(1)
		}
		closed.Store(true)
	}})
	site.page("/chat", `<script>const s = new WebSocket("ws://" + location.host + "/socket"); s.onopen = () => setInterval(() => s.send("hi"), 20)</script>`)
	bot := w.agent()
	bot.open(site.URL + "/chat")
	eventually(t, "a message", func() bool { return messages.Load() > 0 })

	w.policy(policy + "deny = ['* https://other.example']")
	bot.call("list_access", nil).ok("other.example")
	before := messages.Load()
	eventually(t, "messages after an edit about something else", func() bool { return messages.Load() > before+3 })

	w.policy(policy + "deny = ['WS ws://" + site.host() + "']")
	eventually(t, "the socket to close", closed.Load)
	bot.open(site.URL + "/chat")
}
