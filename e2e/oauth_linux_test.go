package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gatehouse/internal/keyringtest"
)

func TestOAuthOnADesktopWithBadAnswers(t *testing.T) {
	t.Parallel()
	keychain, w, provider := keyringtest.Start(t), newWorld(t), newServer(t)
	w.without("GATEHOUSE_KEY_FILE", "PATH")
	w.env = append(append(w.env, keychain.Env...), "PATH="+w.dir+":"+os.Getenv("PATH"))
	opened := filepath.Join(w.dir, "opened")
	must(t, os.WriteFile(filepath.Join(w.dir, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" >opened.new && mv opened.new opened\n"), 0o700))
	w.write("services/acme.toml", fmt.Sprintf(`version = 1
origins = [%q]
reads = ["GET /api/me"]
[auth]
type = "oauth"
client_id = "public"
authorize_url = "%[1]s/auth"
token_url = "%[1]s/token"
`, provider.URL))
	var answer atomic.Value
	provider.mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer.Load()) })
	connect := func(tokenReply string) outcome {
		answer.Store(tokenReply)
		done := make(chan outcome, 1)
		go func() { done <- w.run("", "connect", "acme", "--policy", "default") }()
		var page []byte
		eventually(t, "a browser to open", func() bool { page, _ = os.ReadFile(opened); return page != nil })
		must(t, os.Remove(opened))
		u, err := url.Parse(string(page))
		must(t, err)
		for _, state := range []string{"wrong", u.Query().Get("state")} {
			reply, err := http.Get(u.Query().Get("redirect_uri") + "?code=c&state=" + state)
			must(t, err)
			reply.Body.Close()
		}
		return receive(t, "connect's end", done)
	}

	long := strings.Repeat("0123456789abcdeX", 6<<10/16)
	got := connect(`{"access_token":"` + long + `"}`)
	wantIn(t, got.stdout+got.stderr, "Connected acme", "Secret Service", "wrong `state`")
	for tokenReply, want := range map[string]string{"<html>": "HTML page", `{"error":"bad_verification_code"}`: "bad_verification_code"} {
		got = connect(tokenReply)
		if wantIn(t, got.stderr, want, "earlier login is as it was"); got.exit != 1 {
			t.Errorf("it exited with %d", got.exit)
		}
	}
	w.ok("run", w.script(`await api.fetch_with_oauth("acme", "/api/me")`))
	if calls := provider.received("GET"); len(calls) != 1 || calls[0].header.Get("Authorization") != "Bearer "+long {
		t.Errorf("the first login's token did not arrive: %.200v", calls)
	}

	keychain.Lock(t)
	got = w.run("", "connect", "acme")
	if wantIn(t, got.stderr, "locked"); got.exit != 1 || got.stdout != "" {
		t.Errorf("with a locked keychain: %+v", got)
	}
}
