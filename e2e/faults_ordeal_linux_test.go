package e2e

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/browser/browsertest"
)

// An ordeal is one home, with an OAuth account and a saved login, that suffers one fault after another.
type ordeal struct {
	*world
	random     *rand.Rand
	shop, site *server
	provider   *rotator
	known      map[string]bool // the files that the home had before any fault
	rounds     int
	lost       int // logins that no client could have kept

	// These last for one session.
	person *approver
	bot    *agent
	hangUp func() // closes the client's pipes, as its death would
	relay  *socketRelay

	mu       sync.Mutex
	now      moment
	trap     *trap
	approved map[string]bool // by the write's ID
}

// A trap is a fault that waits for its moment.
type trap struct {
	round
	delay, linger time.Duration
	sprung        sync.Once
	landed        moment
}

var writeID = regexp.MustCompile(`write-\d+-\w`)

const siteSession = "5e55104-fedcba9876543210"

// newShortWorld has a home short enough to hold its socket, and a program and a
// temporary folder of its own, by which all that it leaves behind can be told.
func newShortWorld(t *testing.T) *world {
	w := newWorld(t)
	machine, err := os.MkdirTemp(binDir, "")
	must(t, err)
	w.home = filepath.Join(machine, "home")
	w.without("GATEHOUSE_HOME")
	w.env = append(w.env, "GATEHOUSE_HOME="+w.home, "TMPDIR="+w.dir)
	must(t, os.Mkdir(w.home, 0o700))
	w.useProgram(w.program)
	return w
}

func (w *world) useProgram(program string) {
	w.program = filepath.Join(filepath.Dir(w.home), "gatehouse")
	must(w.t, os.RemoveAll(w.program))
	must(w.t, os.Link(program, w.program))
}

func newOrdeal(w *world, stream uint64) *ordeal {
	browsertest.Path(w.t)
	r := &ordeal{
		world: w, random: rand.New(rand.NewPCG(*faultSeed, stream)), site: newServer(w.t),
		approved: map[string]bool{},
	}
	r.provider = w.withRotator(r.reach)
	r.shop = r.provider.api
	r.shop.mux.HandleFunc("POST /v1/orders/", r.takeWrite)
	r.serveSite()
	w.settings(patientAgents)
	w.policy(fmt.Sprintf(`[network]
internal = [%q, %q]
allow = ["GET %s"]
unlisted = "ask"
[services.shop]
price = { "POST /v1/orders/*" = 0.001 }
[logins.site]
`, r.shop.host(), r.site.host(), r.site.URL))
	r.provider.connect()
	r.session(w.t, func() { signInChore.do(r, "").ok("They kept the login") })
	r.known = r.files()
	return r
}

func (r *ordeal) serveSite() {
	r.site.mux.HandleFunc("GET /sign-in", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: siteSession})
		fmt.Fprint(w, "<!doctype html><h1>Welcome</h1>")
	})
	r.site.mux.HandleFunc("GET /form/{id}", func(w http.ResponseWriter, request *http.Request) {
		if cookie, err := request.Cookie("sid"); err != nil || cookie.Value != siteSession {
			fmt.Fprint(w, "<!doctype html><h1>Signed out</h1>")
			return
		}
		fmt.Fprintf(w, `<!doctype html><h1>Signed in</h1><form method=post action=/orders/%s><input type=hidden name=id value=%[1]s>
			<button id=send>Send</button></form>`, request.PathValue("id"))
	})
	r.site.mux.HandleFunc("POST /orders/", r.takeWrite)
}

func (r *ordeal) takeWrite(w http.ResponseWriter, _ *http.Request) {
	send := func(text string) func() {
		return func() {
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
		}
	}
	r.reach(writeHeld, func() {})
	w.Header().Set("Content-Length", "15")
	r.reach(replyHalfSent, send("Order "))
	r.reach(replySent, send("accepted."))
}

// reach takes the step that leads to a moment, and springs the trap if it is set for that.
func (r *ordeal) reach(at moment, step func()) {
	r.mu.Lock()
	trap := r.trap
	r.now = at
	r.mu.Unlock()
	if trap == nil || trap.aim != at {
		step()
		return
	}
	strike := trap.fault.aim(r) // finding a process takes longer than some moments last
	step()
	if at.held() {
		r.spring(trap, strike)
		time.Sleep(trap.linger)
	} else {
		time.AfterFunc(trap.delay, func() { r.spring(trap, strike) })
	}
}

func (r *ordeal) spring(trap *trap, strike func() bool) {
	trap.sprung.Do(func() {
		r.mu.Lock()
		at := r.now
		r.trap = nil
		r.mu.Unlock()
		if !strike() {
			at = noVictim
		}
		trap.landed = at
	})
}

func (r *ordeal) armed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trap != nil
}

// between draws a time evenly on a logarithmic scale, since machines differ in speed as moments do in length.
func (r *ordeal) between(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), r.random.Float64()))
}

// play runs one round, checks all that must hold after it, and returns where the fault landed.
func (r *ordeal) play(next round) moment {
	r.rounds++
	id := fmt.Sprintf("write-%d-", r.rounds)
	trap := &trap{round: next, delay: r.between(20*time.Microsecond, 5*time.Millisecond), linger: r.between(100*time.Microsecond, 50*time.Millisecond)}
	if next.aim == anyTime {
		trap.delay = r.between(next.job.lasts/100, next.job.lasts)
	}
	r.provider.strict.Store(next.strict)
	passed := r.t.Run(fmt.Sprintf("%d %s, %s, %s", r.rounds, next.fault.name, next.job.name, next.aim), func(t *testing.T) {
		r.relay = nil
		if next.fault == droppedSocket {
			r.relay = &socketRelay{}
		}
		r.session(t, func() {
			told := r.suffer(trap, id)
			t.Logf("it landed %q, and the agent was told: %.200q", trap.landed, told.text)
			r.wantToldTruly(trap, id, told)
			next.fault.mend(r)
			r.wantAccount(trap)
			if !next.job.browses {
				next.job.do(r, id) // an agent tries again, and the person refuses what they have allowed once
			}
			if *faultKills > 0 {
				r.wantSavedLogin()
			}
		})
		r.in(t, r.wantRecords)
	})
	if !passed {
		r.t.FailNow()
	}
	return trap.landed
}

// suffer does a job with the trap set.
func (r *ordeal) suffer(trap *trap, id string) (told result) {
	r.mu.Lock()
	r.now, r.trap = jobBegun, trap
	r.mu.Unlock()
	if trap.aim == anyTime {
		defer time.AfterFunc(trap.delay, func() { r.spring(trap, func() bool { return trap.fault.aim(r)() }) }).Stop()
	}
	if trap.aim.inRefresh() {
		r.provider.awaitDue()
	}
	told = trap.job.do(r, id)
	if trap.aim.inRefresh() {
		eventually(r.t, "a refresh", func() bool { return !r.armed() || r.bot.readShop().failed && !r.armed() })
	}
	if r.armed() {
		r.reach(jobOver, func() {})
	}
	r.spring(trap, trap.fault.aim(r))
	if trap.aim.held() && trap.landed == jobOver {
		r.t.Fatalf("the job never came to that moment: %s", told.text)
	}
	return told
}

// in makes t the test that failures go to, and whose end closes what is started meanwhile.
func (r *ordeal) in(t *testing.T, work func()) {
	defer func(outer *testing.T) { r.t = outer }(r.t)
	r.t = t
	work()
}

// session gives work a core and a client. It then checks that nothing outlasts the client, and nothing the core.
func (r *ordeal) session(t *testing.T, work func()) {
	r.in(t, func() {
		r.startCore()
		r.startClient()
		work()
		r.hangUp()
		r.wantOnlyTheCore()
		must(t, r.person.quit())
		r.wantNothingRunning()
	})
}

func (r *ordeal) startCore() {
	person := r.serve()
	if r.person = person; r.relay != nil {
		r.relay.start(r.t, filepath.Join(r.home, "core.sock"))
	}
	over := r.t.Context().Done()
	go func() {
		for {
			select {
			case q := <-person.asks:
				r.consider(person, q)
			case <-over:
				return
			}
		}
	}()
}

// consider is a person who allows everything, but each write only once.
func (r *ordeal) consider(person *approver, q question) {
	say := func(answer string) func() {
		// A core that has been killed hears nothing.
		return func() { fmt.Fprintf(person.answers, `{"id":%q,"answer":%q,"keep_login":"site"}`+"\n", q.ID, answer) }
	}
	var id string
	if len(q.Requests) > 0 && q.Requests[0].Method == http.MethodPost {
		id = writeID.FindString(q.Requests[0].Body)
	}
	r.mu.Lock()
	again := r.approved[id]
	r.mu.Unlock()
	switch {
	case id == "" && q.Kind != "human":
		say("allow")()
	case id != "" && again:
		say("deny")()
	default:
		r.reach(questionOpen, func() {})
		r.mu.Lock()
		r.approved[id] = true
		r.mu.Unlock()
		r.reach(yesGiven, say("allow"))
	}
}

func (r *ordeal) startClient() {
	bridge := r.command("mcp")
	bridge.Stderr = os.Stderr
	calls, err := bridge.StdinPipe()
	must(r.t, err)
	results, err := bridge.StdoutPipe()
	must(r.t, err)
	must(r.t, bridge.Start())
	r.hangUp = sync.OnceFunc(func() {
		calls.Close()
		results.Close()
		_ = bridge.Wait()
	})
	r.t.Cleanup(r.hangUp)
	client := sdk.NewClient(&sdk.Implementation{Name: "test agent", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &sdk.IOTransport{Reader: results, Writer: calls}, nil)
	must(r.t, err)
	r.bot = &agent{r.t, bridge, session}
}
