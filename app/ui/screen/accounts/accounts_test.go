package accounts_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/control"
	"gatehouse/app/core"
	"gatehouse/app/task"
	"gatehouse/app/ui/screen/accounts"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/policies"
	"gatehouse/vault"
)

const shop = `version = 1
title = "Shop"
origins = ["http://127.0.0.1:9"]
[auth]
type = "key"
headers = { X-Key = "{key}" }
`

// header returns what the stored account would add to a request, or "" if there is none.
func header(r *screentest.Rig, name, key string) string {
	service, err := connect.FindService(r.Home, name)
	r.Must(err)
	headers, _, _, _ := vault.NewAccounts(core.OpenVault(r.Home)).Credential(r.Context(), service)
	return headers.Get(key)
}

func policy(r *screentest.Rig, name string) *policies.Policy {
	rules, err := config.LoadRules(r.Home, name)
	r.Must(err)
	return rules.Policy
}

func TestAKeyIsConnectedAddedToAPolicyAndDisconnected(t *testing.T) {
	r := screentest.New(t, map[string]string{
		"services/shop.toml":    shop,
		"policies/default.toml": "version = 1\n[services.notion]\n[services.github]\n",
		"policies/work.toml":    "version = 1\n",
	})
	r.Open(accounts.New, "shop")
	r.See("Sent only to http://127.0.0.1:9", "your key file")
	r.Tap("Connect")
	r.See("missing or empty")
	key := r.Entry("API key")
	key.SetText("  s3cret-key\t")
	r.Picture("accounts-key")
	if strings.Contains(r.Text(), "s3cret") {
		t.Error("the key is shown")
	}
	key.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	r.See("Shop is connected", "private address: 127.0.0.1:9")
	if key.Undo(); key.Text != "" || header(r, "shop", "X-Key") != "s3cret-key" {
		t.Fatalf("the field holds %q, and the vault %q", key.Text, header(r, "shop", "X-Key"))
	}
	r.Tap("notion")
	r.Picture("accounts-offer")
	r.Tap("Add to the policy")
	r.See("Your accounts", "Shop\nPolicies: default\nKey stored")
	services := policy(r, "default").Services
	if !slices.Equal(services["shop"].ShareWith, []string{"notion"}) || !slices.Equal(services["notion"].ShareWith, []string{"shop"}) ||
		len(services["github"].ShareWith) > 0 || len(policy(r, "work").Services) > 0 {
		t.Errorf("the policies have more or less than was ticked: %+v", services)
	}

	r.Write("services/shop.toml", strings.Replace(shop, ":9", ":10", 1))
	r.Open(accounts.New, "")
	r.See("Needs reconnecting")
	r.Tap("Manage")
	r.Tap("Disconnect…")
	r.Tap("Disconnect")
	r.See("Shop is disconnected", "cannot revoke a key")
	if header(r, "shop", "X-Key") != "" {
		t.Error("the key is still stored")
	}
}

// provider is an OAuth server, whose device flow waits for consented.
type provider struct {
	*httptest.Server
	consented, revoked atomic.Bool
	scope              atomic.Value
}

func newProvider(t *testing.T) *provider {
	p := &provider{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/revoke":
			p.revoked.Store(true)
		case r.URL.Path == "/device":
			p.scope.Store(r.FormValue("scope"))
			fmt.Fprintf(w, `{"device_code":"d","user_code":"WDJB-MJHT","verification_uri":"%s/enter","expires_in":900,"interval":1}`, p.URL)
		case r.FormValue("device_code") != "" && !p.consented.Load():
			http.Error(w, `{"error":"authorization_pending"}`, http.StatusBadRequest)
		case r.FormValue("client_secret") == "wrong":
			http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
		default:
			fmt.Fprint(w, `{"access_token":"access-1","token_type":"Bearer","expires_in":3600}`)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *provider) rig(t *testing.T, auth string) *screentest.Rig {
	r := screentest.New(t, map[string]string{"services/mail.toml": strings.ReplaceAll(`version = 1
title = "Mail"
origins = ["URL"]
[auth]
token_url = "URL/token"
revoke_url = "URL/revoke"
scopes = ["read"]
write_scopes = ["write"]
`+auth, "URL", p.URL)})
	r.Open(accounts.New, "mail")
	return r
}

func TestConsentInTheBrowserCanBeCancelledOrGiven(t *testing.T) {
	p := newProvider(t)
	r := p.rig(t, "type = \"oauth\"\nauthorize_url = \"URL/authorize\"\n")
	begin := func() url.Values {
		r.Entry("Client ID").SetText("me")
		r.Tap("Connect")
		r.Tap("Copy the address")
		address, err := url.Parse(fyne.CurrentApp().Clipboard().Content())
		r.Must(err)
		return address.Query()
	}
	begin()
	r.Picture("accounts-waiting")
	r.Tap("Cancel")
	if header(r, "mail", "Authorization") != "" {
		t.Fatal("a cancelled sign-in was stored")
	}
	r.Open(accounts.New, "mail")
	query := begin()
	if query.Get("scope") != "read" {
		t.Errorf("asked for %q without a tick", query.Get("scope"))
	}
	reply, err := http.Get(query.Get("redirect_uri") + "?code=c&state=" + url.QueryEscape(query.Get("state")))
	r.Must(err)
	_, _ = io.Copy(io.Discard, reply.Body)
	reply.Body.Close()
	r.Tap("Not now")
	r.See("Read-only", "In no policy")
	r.Tap("Manage")
	r.Tap("Disconnect…")
	r.Tap("Disconnect")
	r.See("was revoked at the provider")
	if !p.revoked.Load() {
		t.Error("nothing was revoked")
	}
}

func TestTheDeviceFlowShowsItsCode(t *testing.T) {
	p := newProvider(t)
	r := p.rig(t, "type = \"oauth\"\ndevice_url = \"URL/device\"\nclient_id = \"ours\"\n")
	r.See("A client is already known")
	r.Tap("Allow writes too")
	r.Tap("Connect")
	r.Tap("Copy the code")
	r.Picture("accounts-device")
	if code := fyne.CurrentApp().Clipboard().Content(); code != "WDJB-MJHT" || p.scope.Load() != "read write" {
		t.Errorf("copied %q, and asked for %q", code, p.scope.Load())
	}
	p.consented.Store(true)
	r.Tap("Not now")
	r.See("Reads and writes")
}

func TestStopEverythingEndsAWaitForConsent(t *testing.T) {
	p := newProvider(t)
	r := p.rig(t, "type = \"oauth\"\ndevice_url = \"URL/device\"\nclient_id = \"ours\"\n")
	r.Tap("Connect")
	r.See("WDJB-MJHT")
	r.Must(r.Core.StopEverything())
	r.See("Everything is stopped")
	if p.consented.Store(true); header(r, "mail", "Authorization") != "" {
		t.Fatal("a stopped sign-in was stored")
	}
	r.Tap("Connect")
	r.See("Mail is connected")
}

func TestAnAgentUsesAnAccountAtOnce(t *testing.T) {
	var got atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got.Store(r.Header.Get("X-Key")) }))
	defer server.Close()
	r := screentest.New(t, map[string]string{
		"services/shop.toml":    strings.Replace(shop, `"http://127.0.0.1:9"]`, `"`+server.URL+`"]`+"\nreads = [\"GET /**\"]", 1),
		"policies/default.toml": "version = 1\n",
	})
	agent, err := control.Dial(t.Context(), r.Home, &task.Options{Policy: "default"})
	r.Must(err)
	defer agent.Close()
	fetch := func() any {
		result, err := agent.Call(t.Context(), task.Call{Tool: "fetch", Client: "desk", Arguments: []byte(`{"service":"shop","url":"` + server.URL + `/a"}`)})
		r.Must(err)
		return result.Error
	}
	if fetch(); got.Load() != nil {
		t.Fatal("a request arrived before the account was connected")
	}
	r.Open(accounts.New, "shop")
	r.Entry("API key").SetText("fresh-key")
	r.Tap("Connect")
	r.Tap("Add to the policy")
	r.See("Policies: default")
	if refusal := fetch(); got.Load() != "fresh-key" {
		t.Errorf("the service got %v: %v", got.Load(), refusal)
	}
}

func TestARefusedClientCanBeCorrected(t *testing.T) {
	r := newProvider(t).rig(t, "type = \"client_credentials\"\n")
	r.Entry("Client ID").SetText("me")
	r.Entry("Client secret").SetText("wrong")
	r.Tap("Connect")
	r.See("was not connected")
	r.Entry("Client secret").SetText("right")
	r.Tap("Connect")
	r.See("Mail is connected")
	if got := header(r, "mail", "Authorization"); got != "Bearer access-1" {
		t.Errorf("stored %q", got)
	}
}

func TestAPersonalTokenAndLeavingTheScreen(t *testing.T) {
	r := screentest.New(t, nil)
	r.Open(accounts.New, "gmail")
	secret := r.Entry("Client secret")
	r.Picture("accounts-oauth")
	secret.SetText("left-behind")
	r.Open(accounts.New, "")
	r.Eventually("the field to be emptied", func() bool { return secret.Text == "" })
	r.See("Services to connect", "None yet")
	r.Picture("accounts-empty")
	r.Open(accounts.New, "github")
	r.Tap("Use a personal token instead")
	r.Entry("Token").SetText("personal")
	r.Tap("Connect")
	r.See("GitHub is connected")
	if got := header(r, "github", "Authorization"); got != "Bearer personal" {
		t.Errorf("stored %q", got)
	}
}

// dropTarget is a window on which a test can drop files.
type dropTarget struct {
	fyne.Window
	drop func(fyne.Position, []fyne.URI)
}

func (w *dropTarget) SetOnDropped(drop func(fyne.Position, []fyne.URI)) { w.drop = drop }

func TestADroppedFileGivesTheClient(t *testing.T) {
	r := screentest.New(t, map[string]string{"other.json": `{"a": "b"}`, "client.json": `{"installed": {"client_id": "me", "client_secret": "hush"}}`})
	window := &dropTarget{Window: r.Window}
	r.Window = window
	r.Open(accounts.New, "gmail")
	id, secret := r.Entry("Client ID"), r.Entry("Client secret")
	drop := func(name string) {
		window.drop(fyne.Position{}, []fyne.URI{storage.NewFileURI(filepath.Join(r.Home.Config, name))})
	}
	drop("other.json")
	r.See("holds no OAuth client")
	drop("client.json")
	r.Eventually("the client", func() bool { return id.Text == "me" && secret.Text == "hush" })
	if r.Tap("Cancel"); window.drop != nil || secret.Text != "" {
		t.Error("the closed sheet still takes files, or holds its secret")
	}
}

func TestYourOwnAPIAndASecondAccount(t *testing.T) {
	r := screentest.New(t, nil)
	// An edit is shown the version in force as well as the one on disk. The first also puts the policy in use.
	versions := func() (sources []string) {
		r.Must(r.Core.EditPolicy("default", func(source []byte) ([]byte, error) {
			sources = append(sources, string(source))
			return source, nil
		}))
		return sources
	}
	versions()
	r.Open(accounts.New, "")
	r.See("Gmail")
	r.Tap("Add another…")
	r.Entry("My shop").SetText(`Notion"`)
	r.Entry("https://api.example.com").SetText("not an address")
	r.Tap("Continue")
	r.See("The address must look like")
	r.Picture("accounts-own")
	r.Entry("https://api.example.com").SetText("api.example.com/v1")
	r.Tap("Continue")
	r.Entry("API key").SetText("own-key")
	r.Tap("Connect")
	r.Tap("Add to the policy")
	r.See("Policies: default")
	if got := header(r, "notion-2", "Authorization"); got != "Bearer own-key" || header(r, "notion", "Authorization") != "" {
		t.Errorf("stored %q", got)
	}
	if all := versions(); len(all) == 0 || slices.ContainsFunc(all, func(source string) bool { return !strings.Contains(source, "[services.notion-2]") }) {
		t.Errorf("the service is not in force: %q", all)
	}
	second, err := r.Core.Accounts().AddService(connect.NewService{Title: "Рабочая почта", Extends: "gmail"})
	if err != nil || second.Name != "gmail-2" || second.Auth.Type != policies.AuthOAuth {
		t.Errorf("the second account is %+v: %v", second, err)
	}
}

func TestTheModelsKeyDoesNotFollowItToAnotherServer(t *testing.T) {
	r := screentest.New(t, nil)
	_, err := r.Core.Accounts().Connect(t.Context(), connect.Request{Service: policies.Model{}.KeyService(), Secrets: map[string]string{"key": "vendor-key"}})
	r.Must(err)
	r.Open(accounts.New, "model")
	r.See("Sent only to https://api.anthropic.com")
	r.Picture("accounts-model")
	r.Tap("Another model, or a compatible server")
	r.Entry("http://localhost:11434/v1").SetText("http://127.0.0.1:9/v1")
	r.Entry("qwen3").SetText("small")
	r.Tap("Save")
	r.See("knows no price")
	r.Entry("3.00").SetText("$0,5")
	r.Entry("15.00").SetText("2")
	r.Picture("accounts-model-other")
	r.Tap("Save")
	r.See("No key for this server")
	if m := r.Core.Settings().Model; m.Name != "small" || m.Price.Input != policies.Dollar/2 || m.Price.Output != 2*policies.Dollar {
		t.Errorf("the model is %+v", m)
	}
	r.Open(accounts.New, "model")
	r.Tap("Another model, or a compatible server")
	r.Entry("API key").SetText("new-key")
	r.Tap("Save")
	r.See("claude-sonnet-5-5\nhttps://api.anthropic.com\nKey stored")
	if m := r.Core.Settings().Model; m.BaseURL != "" || m.Price != nil || header(r, "model", policies.ModelKeyHeader) != "new-key" {
		t.Errorf("the model is %+v", m)
	}
}

func TestAKeyThatCannotBeReadNowDoesNotFollowLater(t *testing.T) {
	r := screentest.New(t, nil)
	r.Must(r.Core.ConnectAccount(t.Context(), connect.Request{Service: policies.Model{}.KeyService(), Secrets: map[string]string{"key": "vendor-key"}}))
	keyFile := os.Getenv(vault.KeyFileVariable)
	local := connect.ModelChoice{Provider: "openai", Name: "small", BaseURL: "http://127.0.0.1:9/v1", Input: "0", Output: "0"}
	r.Must(os.Rename(keyFile, keyFile+".away"))
	if err := r.Core.SetModel(t.Context(), local); err == nil || r.Core.Settings().Model.BaseURL != "" {
		t.Fatalf("the server was changed past an unread key: %v", err)
	}
	r.Must(os.Rename(keyFile+".away", keyFile))
	r.Must(r.Core.SetModel(t.Context(), local))
}

func TestBrokenFilesOrphansAndSavedLogins(t *testing.T) {
	r := screentest.New(t, map[string]string{
		"services/shop.toml": shop, "services/typo.toml": "version = 1\norigns = 3\n",
		"services/long.toml":    strings.Replace(shop, "Shop", strings.Repeat("**Very long** 商店 ", 9), 1),
		"policies/default.toml": "version = 1\n[services.notion]\n",
	})
	for _, name := range []string{"shop", "long", "notion"} {
		service, err := connect.FindService(r.Home, name)
		r.Must(err)
		_, err = r.Core.Accounts().Connect(t.Context(), connect.Request{Service: service, Secrets: map[string]string{"key": "some-key"}})
		r.Must(err)
	}
	r.Must(os.Remove(r.Home.Service("shop")))
	r.Must(os.MkdirAll(r.Home.Logins(), 0o700))
	r.Must(os.WriteFile(filepath.Join(r.Home.Logins(), "login-portal.age"), []byte("damaged"), 0o600))
	r.Open(accounts.New, "")
	r.See("typo.toml:", "File missing or broken", "portal\nIt cannot be read")
	if text := r.Text(); strings.Count(text, "typo.toml") != 1 || strings.Contains(text, r.Home.Config) || !strings.Contains(text, "Open in an editor") {
		t.Errorf("a broken file is shown as %s", text)
	}
	r.Picture("accounts-full")
	r.Tap("Remove…")
	r.Tap("Remove")
	r.See("None yet")

	r.Speak("ru")
	r.Open(accounts.New, "")
	r.See("Gmail")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("accounts-ru")
	r.Open(accounts.New, "gmail")
	r.See("console.cloud.google.com")
	r.Picture("accounts-oauth-ru")
}
