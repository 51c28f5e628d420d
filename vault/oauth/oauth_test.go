package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// provider remembers each request as "METHOD PATH USER:PASSWORD BODY".
type provider struct {
	mu  sync.Mutex
	got []string
}

func newClient(t *testing.T, answer func(path, body string) (int, string)) (*Client, *provider) {
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.got = append(p.got, fmt.Sprintf("%s %s %s:%s %s", r.Method, r.URL.Path, user, password, body))
		status, text := answer(r.URL.Path, string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(server.Close)
	return &Client{
		Provider: Provider{TokenURL: server.URL + "/token", DeviceURL: server.URL + "/device", RevokeURL: server.URL + "/revoke"},
		ID:       "id", Secret: "secret", Transport: NewTransport(func() string { return "" }), Mask: strings.Clone,
	}, p
}

func always(status int, body string) func(string, string) (int, string) {
	return func(string, string) (int, string) { return status, body }
}

func (p *provider) want(t *testing.T, requests ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Equal(p.got, requests) {
		t.Errorf("the provider got\n%q, want\n%q", p.got, requests)
	}
}

func wantIn(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is missing from: %v", part, got)
		}
	}
}

func TestEachProvidersDialect(t *testing.T) {
	long := strings.Repeat("t", 6<<10)
	ozon, p := newClient(t, always(200, `{"access_token":"`+long+`","expires_in":1800}`))
	ozon.Provider.TokenBody = "json"
	token, err := ozon.OwnToken(t.Context())
	if err != nil || token.Access != long || token.Expiry.Sub(token.Due) != refreshAhead {
		t.Error(token.Due, token.Expiry, err)
	}
	p.want(t, `POST /token : {"client_id":"id","client_secret":"secret","grant_type":"client_credentials"}`)

	notion, p := newClient(t, func(_, body string) (int, string) {
		if body == `{"token":"r"}` {
			return 400, `{"error":"invalid_request"}`
		}
		return 200, `{"access_token":"a","refresh_token":null}`
	})
	notion.Provider.TokenBody, notion.Provider.TokenAuth = "json", "basic"
	if token, err = notion.Refresh(t.Context(), "r"); err != nil || token != (Token{Access: "a", Refresh: "r"}) {
		t.Error(token, err)
	}
	if err := notion.Revoke(t.Context(), token); err != nil {
		t.Error(err)
	}
	p.want(t, `POST /token id:secret {"grant_type":"refresh_token","refresh_token":"r"}`,
		`POST /revoke id:secret {"token":"r"}`, `POST /revoke id:secret {"token":"a"}`)

	github, _ := newClient(t, always(200, "error=bad_refresh_token"))
	if _, err := github.Refresh(t.Context(), "r"); CauseOf(err) != BadGrant {
		t.Error(err)
	}
	github, p = newClient(t, always(204, ""))
	github.Provider.RevokeStyle, github.Provider.RevokeURL = "github", github.Provider.RevokeURL+"/{client_id}/grant"
	if err := github.Revoke(t.Context(), token); err != nil {
		t.Error(err)
	}
	if github.Secret = ""; !errors.Is(github.Revoke(t.Context(), token), ErrCannotRevoke) {
		t.Error("it revoked with no secret")
	}
	p.want(t, `DELETE /revoke/id/grant id:secret {"access_token":"a"}`)
}

func TestAFailedRevocationIsReported(t *testing.T) {
	for want, answer := range map[string]func(string, string) (int, string){
		"HTTP 503": always(503, ""), "nope": always(200, `{"error":"nope"}`), "HTML": always(200, "<html>"),
		"<nil>": always(400, `{"error":"invalid_token"}`), // it was revoked already
	} {
		client, _ := newClient(t, answer)
		wantIn(t, client.Revoke(t.Context(), Token{Access: "a", Refresh: "r"}), want)
	}
}

// consenting is a code flow that waits for its answer.
type consenting struct {
	t       *testing.T
	query   url.Values
	notices chan string
	kept    chan Token
	done    chan error
}

func authorize(ctx context.Context, t *testing.T, client *Client) *consenting {
	c, shown := &consenting{t, nil, make(chan string, maxNotices), make(chan Token, 1), make(chan error, 1)}, make(chan string)
	go func() {
		c.done <- client.Authorize(ctx, Consent{
			URL: "https://provider.example/auth", Params: map[string]string{"state": "fixed", "prompt": "consent"},
			Show: func(url string) { shown <- url }, Notice: func(text string) { c.notices <- text },
			Keep: func(token Token) error { c.kept <- token; return nil },
		})
	}()
	_, query, _ := strings.Cut(<-shown, "?")
	c.query, _ = url.ParseQuery(query)
	return c
}

func (c *consenting) visit(target string) string {
	reply, err := http.Get(strings.TrimSuffix(c.query.Get("redirect_uri"), redirectPath) + target)
	if err != nil {
		return "unreachable"
	}
	defer reply.Body.Close()
	page, _ := io.ReadAll(reply.Body)
	return reply.Status + string(page)
}

func TestOnlyTheRightStateEndsTheCodeFlow(t *testing.T) {
	client, p := newClient(t, always(200, `{"access_token":"a"}`))
	c := authorize(t.Context(), t, client)
	wantIn(t, c.visit("/favicon.ico"), "404")
	wantIn(t, <-c.notices, "stray", "/favicon.ico")
	for _, query := range []string{"code=planted&state=fixed", "code=planted", "error=access_denied&state="} {
		wantIn(t, c.visit("/callback?"+query), "400", "state is wrong")
		wantIn(t, <-c.notices, "wrong `state`", "still waiting")
	}
	p.want(t)

	answer := "/callback?code=real&state=" + c.query.Get("state")
	wantIn(t, c.visit(answer), "<h1>Connected")
	if err := <-c.done; err != nil || (<-c.kept).Access != "a" || c.query.Get("prompt") != "consent" {
		t.Error(err, c.query)
	}
	wantIn(t, c.visit(answer), "unreachable")
	form, _ := url.ParseQuery(strings.Fields(p.got[0])[3])
	if len(p.got) != 1 || form.Get("code") != "real" || oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) != c.query.Get("code_challenge") {
		t.Error(p.got)
	}
}

func TestARefusedOrAbandonedConsentKeepsNothing(t *testing.T) {
	client, p := newClient(t, always(200, `{"access_token":"a"}`))
	c := authorize(t.Context(), t, client)
	page := c.visit("/callback?error=access_denied&error_description=%3Cscript%3E%1b&state=" + c.query.Get("state"))
	wantIn(t, page, "Not connected", "&lt;script&gt;")
	err := <-c.done
	if wantIn(t, err, "not granted", "access_denied"); strings.Contains(page, "<script") || strings.Contains(err.Error(), "\x1b") || len(c.kept) > 0 {
		t.Error(page, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	c = authorize(ctx, t, client)
	cancel()
	wantIn(t, <-c.done, "canceled")
	wantIn(t, c.visit("/callback?code=late&state="+c.query.Get("state")), "unreachable")
	p.want(t)
}

func TestATakenRedirectPortIsNamed(t *testing.T) {
	taken, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	wantIn(t, new(Client).Authorize(t.Context(), Consent{Port: taken.Addr().(*net.TCPAddr).Port}), "redirect_port")
}

func TestTheDeviceFlow(t *testing.T) {
	const offer = `{"device_code":"d","user_code":"AB-12","verification_uri":"https://provider.example/device","interval":1}`
	for want, answers := range map[string][]string{
		"{granted":              {offer, `{"error":"authorization_pending"}`, "<html>", `{"access_token":"granted"}`},
		"access_denied":         {offer, `{"error":"access_denied"}`},
		"AB-12 ran out":         {offer, `{"error":"expired_token"}`},
		"before it was entered": {offer, `{"error":"token_expired"}`},
		"device_flow_disabled":  {`{"error":"device_flow_disabled"}`},
		"no https:// page":      {strings.Replace(offer, "https://", "file://", 1)},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			client, _ := newClient(t, func(string, string) (int, string) {
				defer func() { answers = answers[1:] }()
				return 200, answers[0]
			})
			token, err := client.Device(t.Context(), func(code DeviceCode) {
				if code.Code != "AB-12" || !strings.HasPrefix(code.URL, "https://") || time.Until(code.Expiry) > deviceTimeout {
					t.Error(code)
				}
			})
			wantIn(t, fmt.Sprint(token, err), want)
		})
	}
}

func TestTheProxyIsUsedOrTheRequestFails(t *testing.T) {
	t.Setenv("NO_PROXY", "exempt.example")
	for _, c := range [][3]string{
		{"proxy.example:3128", "https://provider.example", "http://proxy.example:3128 <nil>"},
		{"proxy.example:3128", "https://exempt.example", "<nil> <nil>"},
		{"proxy.example:3128", "http://127.0.0.1:1", "<nil> <nil>"},
		{"http://me:pass/word@proxy.example", "https://provider.example", "is not a URL"},
	} {
		transport := NewTransport(func() string { return c[0] }).(*http.Transport)
		wantIn(t, fmt.Sprintln(transport.Proxy(httptest.NewRequest("POST", c[1], nil))), c[2])
	}
}

func FuzzARefusalStaysOneShortLine(f *testing.F) {
	f.Add([]byte(`{"error":"a\n","error_description":"\u001b[2J"}`))
	f.Add([]byte("error=a%0d&error_description=%"))
	f.Fuzz(func(t *testing.T, body []byte) {
		text := (&Client{Mask: strings.Clone}).refusal("https://provider.example", 400, body).Error()
		if strings.ContainsAny(text, "\r\n\x1b") || len(text) > 12*maxQuoted {
			t.Errorf("%q", text)
		}
	})
}
