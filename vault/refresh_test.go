package vault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/policies"
	"gatehouse/vault/oauth"
)

const clientSecret = "client-secret-0123456789"

func access(n int) string  { return fmt.Sprintf("access-%06d-token", n) }
func refresh(n int) string { return fmt.Sprintf("refresh-%06d-token", n) }

// rig is a connected account at a provider that takes each refresh token once.
type rig struct {
	t        *testing.T
	service  *policies.Service
	vault    *Vault
	storage  *failing
	requests atomic.Int32
	issued   atomic.Int32
	// before, if set, sees each request first, and reports whether it answered.
	before atomic.Pointer[func(http.ResponseWriter) bool]
}

type failing struct {
	backend
	broken atomic.Bool
}

func (f *failing) set(ctx context.Context, name string, value []byte) error {
	if f.broken.Load() {
		return ErrLocked
	}
	return f.backend.set(ctx, name, value)
}

// newRig's first token is due, and has that long to live.
func newRig(t *testing.T, life time.Duration) *rig {
	r := &rig{t: t, vault: Open(withKeyFile(t))}
	r.storage = &failing{backend: r.vault.backend}
	r.vault.backend = r.storage
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if before := r.before.Load(); before != nil && (*before)(w) {
			return
		}
		if request.FormValue("refresh_token") != refresh(int(r.issued.Load())) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		n := int(r.issued.Add(1))
		fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"expires_in":3600}`, access(n), refresh(n))
	}))
	t.Cleanup(server.Close)
	r.service = &policies.Service{Name: "mail", Origins: []string{"https://mail.example"}, Auth: policies.Auth{
		Type: policies.AuthOAuth, TokenURL: server.URL, Headers: secrets{"Api-Version": "7"},
	}}
	accounts := r.process()
	client, err := accounts.Client(t.Context(), r.service, secrets{ClientID: "id", ClientSecret: clientSecret}, false)
	must(t, err)
	token := oauth.Token{Access: access(0), Refresh: refresh(0), Due: time.Now().Add(-time.Hour), Expiry: time.Now().Add(life)}
	must(t, accounts.Keep(t.Context(), r.service, client, token))
	return r
}

// process returns the accounts as another process would see them.
func (r *rig) process() *Accounts {
	accounts := NewAccounts(r.vault)
	r.t.Cleanup(func() { _ = accounts.Close() })
	return accounts
}

func (r *rig) intercept(before func(http.ResponseWriter) bool) { r.before.Store(&before) }

func (r *rig) breakStorageInRefresh() {
	r.intercept(func(http.ResponseWriter) bool {
		r.storage.broken.Store(true)
		return false
	})
}

func (r *rig) wantToken(accounts *Accounts, n int) http.Header {
	r.t.Helper()
	header, _, _, err := accounts.Credential(r.t.Context(), r.service)
	if err != nil || header.Get("Authorization") != "Bearer "+access(n) || header.Get("Api-Version") != "7" {
		r.t.Errorf("got %v, %v; want token %d", header, err, n)
	}
	return header
}

func (r *rig) wantFailure(accounts *Accounts, words ...string) {
	r.t.Helper()
	_, _, _, err := accounts.Credential(r.t.Context(), r.service)
	wantError(r.t, err, words...)
}

func (r *rig) wantRequests(count int32) {
	r.t.Helper()
	if got := r.requests.Load(); got != count {
		r.t.Errorf("the provider got %d requests, want %d", got, count)
	}
}

func TestRacingProcessesRefreshOnce(t *testing.T) {
	r := newRig(t, -time.Minute)
	processes := []*Accounts{r.process(), r.process(), r.process()}
	for _, accounts := range processes {
		accounts.Recall(t.Context(), r.service)
	}
	var group sync.WaitGroup
	for n := range 30 {
		group.Go(func() { r.wantToken(processes[n%3], 1) })
	}
	group.Wait()
	r.wantRequests(1)
}

func TestAPassingFailureKeepsTheLogin(t *testing.T) {
	for want, answer := range map[string]struct {
		status int
		body   string
	}{
		"HTML page":               {200, "<!doctype html><p>Sign in to the Wi-Fi"},
		"HTTP 503":                {503, ""},
		"(invalid_grant)":         {500, `{"error":"invalid_grant"}`},
		"busy: bad [masked]":      {200, `{"error":"busy","error_description":"bad ` + clientSecret + `"}`},
		"no usable token":         {200, `{}`},
		"redirect":                {307, ""},
		"over the limit of 256":   {200, strings.Repeat("x", 1<<20)},
		"over the limit of 16 Ki": {200, `{"access_token":"` + strings.Repeat("x", 17<<10) + `"}`},
		"no token may have":       {200, `{"access_token":"a\r\nHost: b"}`},
	} {
		expired, good := newRig(t, -time.Minute), newRig(t, time.Hour)
		for _, r := range []*rig{expired, good} {
			r.intercept(func(w http.ResponseWriter) bool {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(answer.status)
				_, _ = io.WriteString(w, answer.body)
				return true
			})
		}
		good.wantToken(good.process(), 0)
		expired.wantFailure(expired.process(), "network: ", want, "login is kept")
		expired.wantRequests(1)
		expired.before.Store(nil)
		expired.wantToken(expired.process(), 1)
	}
}

func TestARevokedLoginIsNotConnectedAndKeepsItsClient(t *testing.T) {
	r := newRig(t, -time.Minute)
	r.issued.Store(5)
	r.wantFailure(r.process(), "not_connected: ", "invalid_grant", "gatehouse connect mail")
	later := r.process()
	r.wantFailure(later, "not_connected: ", "revoked")
	r.wantRequests(1)
	if connected, err := later.Connected(t.Context(), "mail"); connected || err != nil {
		t.Error(connected, err)
	}
	if client, err := later.Client(t.Context(), r.service, nil, false); err != nil || client.Secret != clientSecret {
		t.Error(client, err)
	}
}

func TestARotatedTokenIsNotUsedOrLostWhileItCannotBeStored(t *testing.T) {
	r := newRig(t, -time.Minute)
	accounts := r.process()
	r.breakStorageInRefresh()
	r.wantFailure(accounts, "held in memory", "locked")
	r.storage.broken.Store(false)
	for deadline := time.Now().Add(time.Minute); accounts.unsavedOf("mail") != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	r.wantToken(r.process(), 1)
	r.wantRequests(1)
}

func TestClosingStoresOrReportsAnUnsavedLogin(t *testing.T) {
	r := newRig(t, -time.Minute)
	accounts := r.process()
	r.breakStorageInRefresh()
	r.wantFailure(accounts, "held in memory")
	wantError(t, accounts.Close(), "gatehouse connect mail")
	r.storage.broken.Store(false)
	must(t, accounts.Close())
	r.wantToken(r.process(), 1)
}

func TestACancelledCallDoesNotAbandonItsRefresh(t *testing.T) {
	r := newRig(t, -time.Minute)
	accounts, gone := r.process(), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	r.intercept(func(http.ResponseWriter) bool {
		cancel()
		<-gone
		return false
	})
	_, _, _, err := accounts.Credential(ctx, r.service)
	close(gone)
	wantError(t, err, "stopped: ")
	must(t, accounts.Close())
	r.wantToken(r.process(), 1)
	r.wantRequests(1)
}

func TestNoRefreshBringsBackADisconnectedAccount(t *testing.T) {
	for _, unsaved := range []bool{false, true} {
		r := newRig(t, -time.Minute)
		core := r.process()
		core.Recall(t.Context(), r.service)
		if unsaved {
			r.breakStorageInRefresh()
			r.wantFailure(core, "held in memory")
		}
		removal, err := r.process().Disconnect(t.Context(), "mail")
		if err != nil || !removal.Found || !errors.Is(removal.NotRevoked, oauth.ErrCannotRevoke) {
			t.Fatal(removal, err)
		}
		if r.storage.broken.Store(false); !unsaved {
			r.wantFailure(core, "mail is not connected")
			r.wantRequests(0)
		}
		must(t, core.Close())
		r.wantFailure(r.process(), "mail is not connected")
	}
}

func TestAnEditedFileDoesNotMoveTheSecrets(t *testing.T) {
	r, elsewhere := newRig(t, -time.Minute), newRig(t, time.Hour)
	r.service.Auth.TokenURL, r.service.Auth.RevokeURL = elsewhere.service.Auth.TokenURL, elsewhere.service.Auth.TokenURL
	accounts := r.process()
	r.wantToken(accounts, 1)
	_, err := accounts.Client(t.Context(), r.service, nil, false)
	wantError(t, err, `"client_id" of mail is missing`)
	_, err = accounts.Disconnect(t.Context(), "mail")
	must(t, err)
	elsewhere.wantRequests(0)
}

func TestRenew(t *testing.T) {
	r, ctx := newRig(t, -time.Minute), t.Context()
	accounts := r.process()
	rejected := r.wantToken(accounts, 1)
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() {
			if !accounts.Renew(ctx, r.service, rejected) {
				t.Error("no new token")
			}
		})
	}
	group.Wait()
	r.wantRequests(2)

	for n := 2; n <= maxForced; n++ { // the server goes on saying 401
		accounts.Renew(ctx, r.service, r.wantToken(accounts, n))
	}
	if accounts.Renew(ctx, r.service, r.wantToken(accounts, maxForced+1)) {
		t.Error("it refreshes without end")
	}
	r.wantRequests(maxForced + 1)
	if got := accounts.MaskString(access(0) + refresh(0) + access(4) + refresh(4) + clientSecret); got != strings.Repeat(Marker, 5) {
		t.Errorf("not all are masked: %s", got)
	}
	must(t, accounts.Connect(ctx, shop(), secrets{"key": key, "id": "1"}))
	if accounts.Renew(ctx, shop(), http.Header{}) {
		t.Error("a key was renewed")
	}
}

func TestTheMaskerKeepsOnlyTheNewestTokens(t *testing.T) {
	m := maskerOf(key)
	m.learnTokens("other", refresh(1))
	var size int
	for n := range 3 * maxTokens {
		if m.learnTokens("mail", access(n), refresh(0)); n == maxTokens {
			size = m.index.Load().states
		}
	}
	if now := m.index.Load().states; now > size*11/10 {
		t.Errorf("the index grew from %d to %d", size, now)
	}
	for _, secret := range []string{key, refresh(0), refresh(1), access(2*maxTokens + 1), access(3*maxTokens - 1)} {
		if got := string(m.mask([]byte(secret))); got != Marker {
			t.Errorf("%s became %s", secret, got)
		}
	}
}

func TestHTTPBasic(t *testing.T) {
	accounts := NewAccounts(Open(withKeyFile(t)))
	service := &policies.Service{Name: "shop", Auth: policies.Auth{Type: policies.AuthKey, Basic: "{user}:{password}"}}
	must(t, accounts.Connect(t.Context(), service, secrets{"user": "me", "password": key}))
	header, _, _, err := accounts.Credential(t.Context(), service)
	must(t, err)
	user, password, _ := (&http.Request{Header: header}).BasicAuth()
	if masked := accounts.MaskString(header.Get("Authorization")); user != "me" || password != key || !strings.Contains(masked, Marker) {
		t.Error(user, password, masked)
	}
}
