package gate

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// refusing answers the first requests with a status and a Retry-After.
func refusing(times int32, status int, wait string) http.HandlerFunc {
	var seen atomic.Int32
	return func(rw http.ResponseWriter, _ *http.Request) {
		if seen.Add(1) <= times {
			rw.Header().Set("Retry-After", wait)
			http.Error(rw, "no", status)
		}
	}
}

func yes(guard.Question) guard.Answer { return guard.Answer{Choice: guard.Allow, Scope: guard.Once} }

func TestA401IsAnsweredByOneResendUnderTheSameYes(t *testing.T) {
	for name, c := range map[string]struct {
		renewable        bool
		refusals         int32
		arrivals, status int
	}{"renewed": {true, 1, 2, 200}, "refused again": {true, 9, 2, 401}, "a key": {false, 1, 1, 401}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, strings.Replace(openPolicy, `writes = "allow"`, `writes = "ask"`, 1))
			w.answer = yes
			w.renewable.Store(c.renewable)
			refuse := refusing(c.refusals, 401, "")
			s := w.serve("shop.example.com", http2, func(rw http.ResponseWriter, r *http.Request) {
				row := w.lastRow()
				want(t, "the last row on arrival", fmt.Sprint(row["type"], " ", row["approval"]), "request once")
				refuse(rw, r)
			})
			want(t, "status", w.ok(shop("POST", "/pay").sending("40")).Status, c.status)
			s.wantCount(t, c.arrivals)
			want(t, "body", s.last().body, "40")
			want(t, "token is new", s.last().Header.Get("Authorization") == "Bearer 1", c.renewable)
			want(t, "questions", len(w.questions), 1)
			want(t, "requests counted", w.session.guard.Allowance.Usage().Requests, int64(c.arrivals))

			w.answer = nil
			w.fails(shop("POST", "/pay").sending("40"), fault.Rejected, "refused")
			s.wantCount(t, c.arrivals)
		})
	}
}

func TestAResendNeedsTheJournalThePolicyAndTheLogin(t *testing.T) {
	for name, spoil := range map[string]func(*world){
		"journal": func(w *world) { w.diskFull.Store(true) },
		"policy":  func(w *world) { w.setPolicy(strings.Replace(openPolicy, `writes = "allow"`, `writes = "deny"`, 1)) },
		"a yes":   func(w *world) { w.setPolicy(strings.Replace(openPolicy, `writes = "allow"`, `writes = "ask"`, 1)) },
		"login":   func(w *world) { w.renewable.Store(false); w.disconnected.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, openPolicy)
			w.answer = yes
			w.renewable.Store(true)
			s := w.serve("shop.example.com", http1, func(rw http.ResponseWriter, _ *http.Request) {
				spoil(w)
				rw.WriteHeader(http.StatusUnauthorized)
			})
			if name == "login" {
				w.fails(shop("POST", "/pay"), fault.NotConnected, "not connected")
			} else {
				want(t, "status", w.ok(shop("POST", "/pay")).Status, 401)
			}
			s.wantCount(t, 1)
			want(t, "questions", len(w.questions), 0)
		})
	}
}

func TestOnlyAServicesReadsAreRetriedAndWithinLimits(t *testing.T) {
	for name, c := range map[string]struct {
		request          Request
		limits, wait     string
		refusals         int32
		arrivals, status int
	}{
		"a read":               {shop("GET", "/a"), "", "0.01", 2, 3, 200},
		"no time named":        {shop("GET", "/a"), "", "", 1, 2, 200},
		"always refused":       {shop("GET", "/a"), "", "0.01", 99, MaxTries, 429},
		"too long a wait":      {shop("GET", "/a"), "", "121", 1, 1, 429},
		"past the task's time": {shop("GET", "/a"), `time = "1m"`, "100", 1, 1, 429},
		"out of requests":      {shop("GET", "/a"), "requests = 2", "0.01", 9, 2, 429},
		"a write":              {shop("POST", "/a"), "", "0.01", 1, 1, 429},
		"a write by GET":       {shop("GET", "/purge"), "", "0.01", 1, 1, 429},
		"no service":           {get("https://shop.example.com/a"), "", "0.01", 1, 1, 429},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, openPolicy+"[limits]\n"+c.limits)
			w.answer = yes
			s := w.serve("shop.example.com", http2, refusing(c.refusals, 429, c.wait))
			reply := w.ok(c.request)
			want(t, "status", reply.Status, c.status)
			want(t, "the refusal's body is kept", string(reply.Body) == "no\n", c.status == 429)
			s.wantCount(t, c.arrivals)
			want(t, "questions", len(w.questions), 0)
			want(t, "requests counted", w.session.guard.Allowance.Usage().Requests, int64(c.arrivals))
		})
	}
}

func TestAPauseHoldsBackOneServiceAndNoSlot(t *testing.T) {
	const calls, slots = 40, 16
	w := newWorld(t, openPolicy)
	release := make(chan struct{})
	s := w.serve("shop.example.com", http2, func(rw http.ResponseWriter, _ *http.Request) {
		<-release
		rw.Header().Set("Retry-After", "100")
		rw.WriteHeader(http.StatusTooManyRequests)
	})
	other := w.serve("other.example.com", http2, nil)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var all sync.WaitGroup
	for range calls {
		all.Go(func() {
			_, err := w.session.Do(ctx, shop("GET", "/a"))
			want(t, "a waiting request is interrupted", err != nil && ctx.Err() != nil, true)
		})
	}
	for len(s.got()) < slots || w.session.guard.Allowance.Usage().Requests < calls {
		time.Sleep(time.Millisecond)
	}
	close(release)
	w.ok(get("https://other.example.com/")) // it queues behind them all
	other.wantCount(t, 1)
	cancel()
	all.Wait()
	s.wantCount(t, slots)
}

func TestAHeldBackRequestGoesAfterThePause(t *testing.T) {
	w := newWorld(t, strings.Replace(openPolicy, `writes = "allow"`, `writes = "ask"`, 1))
	s := w.serve("shop.example.com", http2, refusing(1, 429, "0.3"))
	var began time.Time
	w.answer = func(q guard.Question) guard.Answer {
		began = time.Now()
		w.session.pauses.of("shop").extend(100 * time.Millisecond)
		return yes(q)
	}
	want(t, "status", w.ok(shop("POST", "/pay")).Status, 429)
	want(t, "the write waited", time.Since(began) >= 100*time.Millisecond, true)
	want(t, "status", w.ok(shop("GET", "/a")).Status, 200)
	want(t, "the read waited for the write's pause", time.Since(began) >= 400*time.Millisecond, true)
	s.wantCount(t, 2)
	want(t, "questions", len(w.questions), 1)
}

func TestTheCallerCannotBringAToken(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("shop.example.com", http2, nil)
	post := func(contentType, body string) Request {
		return shop("POST", "/a").with("Content-Type", contentType).sending(body)
	}
	const form = "application/x-www-form-urlencoded"
	for _, name := range []string{
		"access_token", "OAuth_Token", "%61ccess%5Ftoken", "%2561ccess_token", "access.token", "access_token[]",
		"$access_token", "bearer_token", "api_key", "%FF%FE" + strings.Join(strings.Split("oauth_token", ""), "%00"),
	} {
		w.fails(shop("GET", "/a?x=1&"+name+"=t"), fault.Invalid, "query parameter")
		w.fails(post(form, "x=1;"+name+"=t"), fault.Invalid, "form field")
		w.fails(shop("POST", "/a").sending(name+"=t"), fault.Invalid, "form field")
	}
	w.fails(post("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"Access_Token\"\r\n\r\nt\r\n--b--"), fault.Invalid, "form field")
	s.wantCount(t, 0)

	w.ok(shop("GET", "/a?q=access_token&page_token=2"))
	w.ok(post(form, "text=access_token%3Dt"))
	w.ok(post("application/json", `{"text":"a&access_token=t"}`))
	w.ok(get("https://shop.example.com/a?access_token=t"))
	s.wantCount(t, 4)
}
