package e2e

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
)

const (
	// In every cycle of a client's rounds it makes an approved write in two, ends its task, and leaves.
	cycle = 8
	// unanswered is in the path of a write whose question the person leaves open.
	unanswered = "unanswered"
)

type crowdSize struct {
	scripts, browsers int
	think             time.Duration // the longest pause between a client's rounds
}

// crowd is one core, with many clients and a person who answers them.
type crowd struct {
	*world
	crowdSize
	site    *busySite
	person  *approver
	clients []*agent // those with scripts first
	rest    sample   // the core before they came

	waiting              atomic.Int32 // questions that were left open
	rounds, yeses, comes atomic.Int64
}

func newCrowd(t *testing.T, size crowdSize, race bool) *crowd {
	browsertest.Path(t)
	c := &crowd{world: newWorld(t), crowdSize: size, site: newBusySite(t)}
	c.program, c.lifetime = buildProbed(t, c.program, race), *loadFor+*loadRaceFor
	c.env = append(c.env, "GORACE=log_path="+filepath.Join(c.dir, "race"))
	c.settings(patientAgents)
	c.describeShop(&server{Server: c.site.Server})
	c.policy(fmt.Sprintf(`[network]
internal = [%q]
allow = ["GET %s/web/**"]
[services.shop]
private = false
allow = ["POST /v1/write/allowed/**"]
[limits]
script_time = "1h"
requests = 1000000
bytes_out = "1GiB"
`, c.site.Listener.Addr(), c.site.URL))
	if got := c.run(`{"key":"`+shopKey+`"}`, "connect", "shop", "--stdin"); got.exit != 0 {
		t.Fatalf("connect gave %+v", got)
	}
	c.person = c.serve()
	c.ok("run", c.script("return 1"))
	c.rest = c.coreSample()
	go c.answer(c.person)
	return c
}

// answer says yes to all but the questions that are to be open at the stop.
func (c *crowd) answer(person *approver) {
	for {
		select {
		case q := <-person.asks:
			if strings.Contains(q.raw, "/"+unanswered+"/") {
				c.waiting.Add(1)
			} else {
				c.yeses.Add(1)
				person.answer(q, "allow", "once")
			}
		case <-person.closed:
		case <-c.t.Context().Done():
			return
		}
	}
}

// work keeps the clients busy for that long, and for a cycle at least. It calls meanwhile once.
func (c *crowd) work(length time.Duration, meanwhile func()) {
	c.clients = make([]*agent, c.scripts+c.browsers)
	end := time.Now().Add(length)
	var all sync.WaitGroup
	defer all.Wait() // even if meanwhile fails
	for number := range c.clients {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(number)))
			c.clients[number] = c.agent()
			for round := 0; (round < cycle || time.Now().Before(end)) && !c.t.Failed(); round++ {
				time.Sleep(time.Duration(random.Float64() * float64(c.think)))
				c.round(number, round)
			}
		})
	}
	meanwhile()
	if all.Wait(); c.t.Failed() {
		c.t.FailNow()
	}
	c.t.Logf("%d clients with scripts and %d with browsers: %d rounds, %d approved writes, %d clients replaced",
		c.scripts, c.browsers, c.rounds.Load(), c.yeses.Load(), c.comes.Load())
}

const readAndWrite = `
const pages = await Promise.all([1, 2, 3, 4].map(async page =>
	(await api.fetch_with_oauth("shop", "/v1/read/" + input.id + "/" + page)).json()));
const total = pages.flatMap(page => page.orders).reduce((sum, order) => sum + order.total, 0);
if (input.write) await api.fetch_with_oauth("shop", "/v1/write/asked/" + input.id, {method: "POST", body: String(total)});
return "total " + total`

// round is one step of a client's work. It runs off the test's goroutine, which a failure therefore does not end.
func (c *crowd) round(number, round int) {
	client, id, step := c.clients[number], fmt.Sprint(number, "-", round), (number+round)%cycle
	if number < c.scripts {
		write := step%(cycle/2) == 0
		client.call("run_script", args{"code": readAndWrite, "input": args{"id": id, "write": write}}).ok("total 800")
		if write {
			c.site.want(c.t, "/v1/write/asked/"+id, 1)
		}
	} else {
		client.call("browser_click", args{"target": client.open(c.site.URL + "/web/page/" + id).ref(`button "More"`)}).ok()
		client.call("browser_wait_for", args{"text": "Got 100 orders"}).ok()
	}
	c.rounds.Add(1)

	switch step {
	case cycle/2 - 1:
		client.call("task_end", nil).ok()
	case cycle - 1:
		if (number+round/cycle)%2 == 0 {
			must(c.t, client.bridge.Process.Kill())
		}
		client.session.Close()
		c.clients[number] = c.agent()
		c.comes.Add(1)
	}
}

// flights are scripts that never end. Each first tells the site that it runs.
var flights = []string{
	`for (let n = 0; ; n++) await Promise.all([1, 2, 3, 4].map(page => call("GET", "read", n + "-" + page)))`,
	`for (let n = 0; ; n++) await call("POST", "write/allowed", n)`,
	`await call("POST", "write/` + unanswered + `", 0)`,
	`for (let n = 0; ; n++) await call("GET", "hang", n)`,
	`for (let n = 0; ; n++) { for (const until = Date.now() + 50; Date.now() < until;); await call("GET", "read", n); await new Promise(go => setTimeout(go, 200)) }`,
}

// callEnd is how and when a call ended.
type callEnd struct {
	result
	at time.Time
}

// takeOff returns once every client is in a call that would never end, and each browser's page is polling.
func (c *crowd) takeOff() <-chan callEnd {
	ends, questions := make(chan callEnd, len(c.clients)), int32(0)
	var signs []string
	for number, client := range c.clients {
		id := fmt.Sprint("flight-", number)
		sign, code := "/v1/ready/"+id+"/0", `const call = (method, kind, n) => api.fetch_with_oauth("shop", "/v1/" + kind + "/" + input + "/" + n, {method}).catch(() => {});
			await call("GET", "ready", 0);`+flights[number%len(flights)]
		if number >= c.scripts {
			sign, code = "/web/poll/"+id+"/3", fmt.Sprintf(`await api.tool("browser_navigate", {url: "%s/web/poll/" + input});
				for (;;) await api.tool("browser_snapshot", {}).catch(() => {})`, c.site.URL)
		} else if strings.Contains(code, unanswered) {
			questions++
		}
		signs = append(signs, sign)
		go func() {
			got := client.callWith(c.t.Context(), "run_script", args{"code": code, "input": id})
			ends <- callEnd{got, time.Now()}
		}()
	}
	for _, sign := range signs {
		eventually(c.t, sign, func() bool { return c.site.count(sign) > 0 || len(ends) > 0 })
	}
	eventually(c.t, "the open questions", func() bool { return c.waiting.Load() == questions || len(ends) > 0 })
	if len(ends) > 0 {
		c.t.Fatalf("a call ended before the stop: %s", (<-ends).text)
	}
	return ends
}

// busySite is a shop and its web pages. Every request has a path of its own, and only paths are remembered.
type busySite struct {
	*httptest.Server

	mu      sync.Mutex
	arrived map[string]int
	last    time.Time
}

func newBusySite(t *testing.T) *busySite {
	s := &busySite{arrived: map[string]int{}}
	orders := `{"orders":[` + strings.Repeat(`{"item":"green tea, 100 g","total":2},`, 99) + `{"total":2}]}`
	const head = `<!doctype html><link rel=icon href="data:,"><title>Orders</title>`
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.arrived[r.URL.Path]++
		s.last = time.Now()
		s.mu.Unlock()
		switch parts := strings.Split(r.URL.Path, "/"); {
		case len(parts) == 4 && parts[2] == "page":
			fmt.Fprint(w, head, `<button onclick="fetch(location + '/more').then(r => r.json()).then(got => p.textContent = 'Got ' + got.orders.length + ' orders')">More</button>
				<p id=p></p><table>`, strings.Repeat("<tr><td>green tea<td>2", 50))
		case len(parts) == 4 && parts[2] == "poll":
			fmt.Fprint(w, head, `<script type=module>for (let n = 0; ; n++) await fetch(location + "/" + n).then(r => r.text(), () => {})</script>`)
		case strings.HasPrefix(r.URL.Path, "/v1/hang/"):
			<-r.Context().Done()
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, orders)
		}
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *busySite) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.arrived[path]
}

func (s *busySite) counts() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.arrived)
}

func (s *busySite) total() (requests int, last time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.arrived), s.last
}

func (s *busySite) want(t *testing.T, path string, count int) {
	t.Helper()
	if got := s.count(path); got != count {
		t.Errorf("%s arrived %d times, want %d", path, got, count)
	}
}
