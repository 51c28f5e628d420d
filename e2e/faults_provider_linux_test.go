package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A rotator is an OAuth provider that gives a new refresh token with each access token, and the API of
// the service "shop". If strict, it takes a refresh token once, as GitHub documents. If not, it also takes
// the one before the newest, as Okta and Auth0 do for a grace period. Any other ends the login.
type rotator struct {
	*server
	w      *world
	api    *server
	strict atomic.Bool
	life   atomic.Int32 // of an access token, in seconds
	voided atomic.Int32 // the API refuses access tokens up to this number

	mu               sync.Mutex
	newest, previous int // tokens are numbered
	used             int // the newest that has reached the API
	ended            bool
	issued           time.Time
}

const accessFormat, refreshFormat = "access-token-%08d", "refresh-token-%08d"

func (w *world) withRotator(reach func(moment, func())) *rotator {
	p := &rotator{server: &server{}, w: w, api: newServer(w.t)}
	p.life.Store(1) // so that work of any length meets refreshes
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.grant(w, r, reach) }))
	w.t.Cleanup(p.Close)
	p.api.mux.HandleFunc("GET /v1/me", func(w http.ResponseWriter, r *http.Request) {
		var number int
		_, err := fmt.Sscanf(r.Header.Get("Authorization"), "Bearer "+accessFormat, &number)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.used = max(p.used, number); err != nil || p.ended || number <= int(p.voided.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	w.write("services/shop.toml", fmt.Sprintf(`version = 1
origins = [%q]
reads = ["GET /v1/**"]
[auth]
type = "oauth"
client_id = "public"
authorize_url = "%[2]s/auth"
token_url = "%[2]s/token"
`, p.api.URL, p.URL))
	return p
}

func (p *rotator) grant(w http.ResponseWriter, r *http.Request, reach func(moment, func())) {
	presented := r.PostFormValue("refresh_token")
	if presented == "" {
		reach = func(_ moment, step func()) { step() }
	}
	// Grants are made one at a time, so that a killed core's cannot overtake its successor's.
	p.mu.Lock()
	defer p.mu.Unlock()
	reach(refreshHeld, func() {})
	switch {
	case presented == "":
		p.ended, p.previous = false, -1
	case !p.ended && presented == fmt.Sprintf(refreshFormat, p.newest):
		p.previous = p.newest
	case p.ended || p.strict.Load() || presented != fmt.Sprintf(refreshFormat, p.previous):
		p.ended = true
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	p.newest, p.issued = p.newest+1, time.Now()
	reach(tokenRotated, func() {})
	body := fmt.Sprintf(`{"access_token":"`+accessFormat+`","refresh_token":"`+refreshFormat+`","expires_in":%d}`, p.newest, p.newest, p.life.Load())
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	reach(tokenSent, func() {
		fmt.Fprint(w, body)
		_ = http.NewResponseController(w).Flush()
	})
}

// granted returns how many tokens it has given.
func (p *rotator) granted() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.newest
}

// lastUsed returns the number of the newest access token with which the account has been read.
func (p *rotator) lastUsed() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used
}

// awaitDue waits until a token of one second is likely to be refreshed by its next use.
func (p *rotator) awaitDue() {
	p.mu.Lock()
	due := p.issued.Add(600 * time.Millisecond)
	p.mu.Unlock()
	time.Sleep(time.Until(due))
}

// connect signs in, as a person who consents at once.
func (p *rotator) connect() {
	t := p.w.t
	command := p.w.command("connect", "shop", "--no-browser")
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	page, err := url.Parse(lines.Text())
	must(t, err)
	back, err := http.Get(page.Query().Get("redirect_uri") + "?code=c&state=" + page.Query().Get("state"))
	must(t, err)
	back.Body.Close()
	for lines.Scan() {
		continue
	}
	must(t, command.Wait())
}
