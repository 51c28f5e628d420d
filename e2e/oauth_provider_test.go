package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"gatehouse/internal/npmtest"
)

const (
	oidcSecret = "GOCSPX-4kT9+wq/2Lm8Zx7Rb5Nc1Vd"
	oidcClient = `{"client_id":"desktop","client_secret":"` + oidcSecret + `"}`
)

var oidcInstall sync.Mutex

// oidc is a running oidc-provider: an OAuth server that this project did not write.
type oidc struct {
	t   *testing.T
	url string
}

type oidcState struct {
	Grants                    map[string]int
	Errors, Tokens            []string
	AccessWorks, RefreshWorks bool
}

// withOIDC starts a provider, and describes it as the service "acme". The text follows [auth].
func (w *world) withOIDC(auth string) *oidc {
	t := w.t
	needs(t, "node")
	modules := func() string {
		oidcInstall.Lock()
		defer oidcInstall.Unlock()
		return npmtest.Install(t, "oidc", "oidc-provider@8.8.1")
	}()
	node := exec.Command("node", "testdata/oidc.mjs", modules, oidcSecret)
	node.Stderr = t.Output()
	input, err := node.StdinPipe()
	must(t, err)
	output, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() {
		input.Close()
		_ = node.Wait()
	})
	p, lines := &oidc{t: t}, bufio.NewScanner(output)
	for !strings.HasPrefix(p.url, "http://") {
		if !lines.Scan() {
			t.Fatal("oidc-provider did not start")
		}
		p.url = lines.Text()
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	w.write("services/acme.toml", strings.ReplaceAll(`version = 1
origins = ["URL"]
reads = ["GET /api/me"]
[auth]
token_url = "URL/token"
revoke_url = "URL/token/revocation"
token_auth = "basic"
`+auth, "URL", p.url))
	return p
}

// state returns what the provider has seen, after doing what the query says.
func (p *oidc) state(query string) (state oidcState) {
	p.t.Helper()
	reply, err := http.Get(p.url + "/state?" + query)
	must(p.t, err)
	defer reply.Body.Close()
	must(p.t, json.NewDecoder(reply.Body).Decode(&state))
	return state
}

func (p *oidc) wantGrants(kind string, count int) {
	p.t.Helper()
	if state := p.state(""); state.Grants[kind] != count || len(state.Errors) > 0 {
		p.t.Fatalf("the provider granted %v and refused %v, want %d of %s and no refusal", state.Grants, state.Errors, count, kind)
	}
}

var (
	formAction  = regexp.MustCompile(`<form[^>]* action="([^"]+)"`)
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)
)

// consent does as a person would in a browser: signs in and submits each form.
// It returns the last page.
func (p *oidc) consent(address, code string) string {
	p.t.Helper()
	jar, err := cookiejar.New(nil)
	must(p.t, err)
	browser := &http.Client{Jar: jar, Timeout: patience}
	reply, err := browser.Get(address)
	for range 8 {
		must(p.t, err)
		page, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		action := formAction.FindSubmatch(page)
		if action == nil {
			return string(page)
		}
		form := url.Values{"login": {"seller"}, "password": {"any"}, "user_code": {code}}
		for _, field := range hiddenField.FindAllSubmatch(page, -1) {
			form.Set(string(field[1]), string(field[2]))
		}
		reply, err = browser.PostForm(string(action[1]), form)
	}
	p.t.Fatal("the provider's forms never end")
	return ""
}

// signIn runs `connect acme --no-browser`, gives consent, and returns all that it printed.
func (p *oidc) signIn(w *world, stdin string, flags ...string) string {
	p.t.Helper()
	command := w.command(append([]string{"connect", "acme", "--no-browser", "--policy", "default"}, flags...)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := command.StdoutPipe()
	must(p.t, err)
	must(p.t, command.Start())
	lines := bufio.NewReader(stdout)
	var address, code, page string
	if _, err := fmt.Fscanln(lines, &address); err == nil {
		if strings.HasSuffix(address, "/device") {
			_, err = fmt.Fscanf(lines, "Code: %s\n", &code)
			must(p.t, err)
		}
		page = p.consent(address, code)
	}
	rest, _ := io.ReadAll(lines)
	if err := command.Wait(); err != nil {
		p.t.Fatalf("connect: %v\n%s%s\nthe last page: %s", err, rest, &stderr, page)
	}
	return address + "\n" + string(rest) + stderr.String()
}
