package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const oidcCodeFlow = `type = "oauth"
authorize_url = "URL/auth"
authorize_params = { prompt = "consent" }
scopes = ["openid", "offline_access", "read"]
write_scopes = ["write"]
`

func (a *agent) whoAmI() result { return a.call("fetch", args{"service": "acme", "url": "/api/me"}) }

// tenAtOnce makes ten calls that differ, since like calls would be joined into one.
func (a *agent) tenAtOnce(want string) {
	a.t.Helper()
	var waits []func() result
	for _, n := range "0123456789" {
		waits = append(waits, a.start("fetch", args{"service": "acme", "url": "/api/me?n=" + string(n)}))
	}
	for _, wait := range waits {
		wait().ok(want)
	}
}

func TestAnOAuthLoginsWholeLife(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.withOIDC(oidcCodeFlow)
	p.state("life=2")
	printed := p.signIn(w, `{"installed":`+oidcClient+`}`, "--stdin")
	wantIn(t, printed, "code_challenge_method=S256", "scope=openid+offline_access+read&", "Connected acme", "--write")
	p.wantGrants("authorization_code", 1)

	// The token runs out. Were its refresh token used twice, the provider would end the login.
	eventually(t, "the token to run out", func() bool { return !p.state("").AccessWorks })
	core, agent := w.serve(), w.agent()
	agent.tenAtOnce("seller")
	p.wantGrants("refresh_token", 1)
	seen := agent.whoAmI().ok("seller", "[masked]").text

	// After a restart only the rotated refresh token can answer a 401.
	agent.session.Close()
	must(t, core.quit())
	w.serve()
	agent = w.agent()
	agent.whoAmI().ok("seller")
	p.wantGrants("refresh_token", 1)
	p.state("void_access")
	agent.tenAtOnce("seller")
	p.wantGrants("refresh_token", 2)
	if tokens := p.state("").Tokens; len(tokens) != 6 {
		t.Errorf("the provider gave %d tokens, want three pairs", len(tokens))
	}

	// The person revokes it at the provider, and connects again with the stored client.
	p.state("void_access&void_refresh")
	agent.whoAmI().fails("not_connected", "invalid_grant", "gatehouse connect acme")
	printed += p.signIn(w, "", "--write")
	agent.whoAmI().ok("seller", "read write")

	if state := p.state(""); !state.AccessWorks || !state.RefreshWorks {
		t.Fatalf("the new login does not work: %+v", state)
	}
	wantIn(t, w.ok("disconnect", "acme"), "revoked its login at the provider")
	if state := p.state(""); state.AccessWorks || state.RefreshWorks {
		t.Errorf("the login was not revoked: %+v", state)
	}
	agent.whoAmI().fails("not_connected", "gatehouse connect acme")
	wantNoPlainSecret(t, append(p.state("").Tokens, oidcSecret), w.home, printed+seen+w.ok("log", "--json"))
}

func wantNoPlainSecret(t *testing.T, secrets []string, dir, text string) {
	t.Helper()
	all := []byte(text)
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // a lock may be unreadable, and is empty
			all = append(all, data...)
		}
		return err
	}))
	for _, secret := range secrets {
		if bytes.Contains(all, []byte(secret)) {
			t.Errorf("the secret %s was shown or stored as plain text", secret)
		}
	}
}

func TestTheDeviceFlowAndStopWithRevoke(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withShop("")
	p := w.withOIDC(oidcCodeFlow + `device_url = "URL/device/auth"`)
	wantIn(t, p.signIn(w, oidcClient, "--stdin"), p.url+"/device\n", "Connected acme")
	p.wantGrants("urn:ietf:params:oauth:grant-type:device_code", 1)
	w.serve()
	agent := w.agent()
	agent.whoAmI().ok("seller")

	must(t, os.Remove(filepath.Join(w.home, "services", "acme.toml"))) // an account outlives its file
	printed := w.ok("stop", "--revoke")
	wantIn(t, printed, "Disconnected acme, and revoked", "Disconnected shop. Gatehouse cannot revoke a key")
	if stopped := strings.Index(printed, "Everything is stopped"); stopped < 0 || stopped > strings.Index(printed, "Disconnected") {
		t.Errorf("it did not stop first:\n%s", printed)
	}
	if state := p.state(""); state.AccessWorks || state.RefreshWorks {
		t.Errorf("the login was not revoked: %+v", state)
	}
	agent.whoAmI().fails("stopped")
	wantIn(t, w.ok("stop", "--revoke"), "No account was connected")
}

func TestClientCredentials(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.withOIDC(`type = "client_credentials"`)
	p.state("life=2")
	if got := w.run(oidcClient, "connect", "acme", "--stdin", "--policy", "default"); got.exit != 0 {
		t.Fatal(got)
	}
	eventually(t, "the token to run out", func() bool { return !p.state("").AccessWorks })
	w.serve()
	agent := w.agent()
	agent.tenAtOnce("desktop")
	p.wantGrants("client_credentials", 2)

	got := w.run(`{"client_id":"desktop","client_secret":"mistyped"}`, "connect", "acme", "--stdin")
	if wantIn(t, got.stderr, "invalid_client", "check the client_id and client_secret"); got.exit != 1 {
		t.Errorf("a wrong secret exited with %d", got.exit)
	}
	p.state("void_access")
	agent.whoAmI().ok("desktop")
}
