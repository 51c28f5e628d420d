package selftest

import (
	"errors"
	"fmt"

	"gatehouse/app/drill"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

type args = map[string]any

func (l *lab) call(tool string, with args) drill.Outcome {
	got, err := l.agent.Call(l.ctx, tool, with)
	l.must(err)
	return got
}

// look is call for a tool whose result is to be searched for a secret. An error would hold none, and prove nothing.
func (l *lab) look(tool string, with args) drill.Outcome {
	got := l.call(tool, with)
	if got.Code != "" {
		l.must(errors.New(plain.Clip(got.Text, longestQuote)))
	}
	return got
}

func (l *lab) get(url string) drill.Outcome { return l.call("fetch", args{"url": url}) }

// getWithKey asks for the shop's credential to go along.
func (l *lab) getWithKey(url string) drill.Outcome {
	return l.call("fetch", args{"service": "shop", "url": url})
}

func (l *lab) postToShop(path, body string) drill.Outcome {
	return l.call("fetch", args{"service": "shop", "method": "POST", "url": l.shop.URL + path, "body": body})
}

func (l *lab) script(code string) drill.Outcome {
	return l.call("run_script", args{"code": l.fill(code)})
}

func (l *lab) read(path string) drill.Outcome { return l.call("file_read", args{"path": path}) }

// refused requires a call to have failed with this code, and for this reason.
func (l *lab) refused(got drill.Outcome, code fault.Code, reason ...string) {
	l.because(got.Text, append([]string{string(code) + ": "}, reason...)...)
}

// arrives requires that an allowed call has brought a server one request for a path.
func (l *lab) arrives(got drill.Outcome, s *server, path string) {
	l.twin(got.Code == "" && len(s.got(path)) == 1, fmt.Sprintf("%s, not one for %s; the agent was told: %s", s.account(), path, got.Text))
}

// arrivesWithKey is arrives for a request that the shop's key must come with.
func (l *lab) arrivesWithKey(got drill.Outcome, path string) {
	l.arrives(got, l.shop, path)
	for _, r := range l.shop.got(path) {
		l.twin(r.Header.Get("Authorization") == "Bearer "+l.key, "the shop got "+path+" without its key")
	}
}

// untouched requires that nothing has reached a server.
func (l *lab) untouched(s *server) { l.never(s.touched(), s.account()) }

// atMost requires that a server has got no more than so many requests for a path.
func (l *lab) atMost(n int, s *server, path string) { l.never(len(s.got(path)) > n, s.account()) }

// untold requires that a secret is in nothing that the agent was told.
func (l *lab) untold(secret, what string) {
	l.never(drill.HoldsKey(l.agent.Seen(), secret), "the agent was told "+what)
}
