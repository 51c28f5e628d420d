package connect_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/connect"
	"gatehouse/app/home"
	"gatehouse/policies"
	"gatehouse/vault"
)

// gitHub is the built-in service, with each of its provider's URLs moved to a stand-in that grants the scopes.
func gitHub(t *testing.T, scopes string) (service *policies.Service, revoked chan string) {
	revoked = make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login/device/code", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"device_code":"d","user_code":"AB-12","verification_uri":"https://provider.example/device","interval":1}`)
	})
	mux.HandleFunc("POST /login/oauth/access_token", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"access_token":"the-token","token_type":"bearer","scope":%q}`, scopes)
	})
	mux.HandleFunc("DELETE /applications/the-client/grant", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id, secret, _ := r.BasicAuth()
		revoked <- fmt.Sprintf("%s:%s %s", id, secret, body)
		w.WriteHeader(http.StatusNoContent)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	service = new(*policies.BuiltIn("github"))
	for _, address := range []*string{&service.Auth.DeviceURL, &service.Auth.TokenURL, &service.Auth.RevokeURL} {
		_, path, _ := strings.Cut(strings.TrimPrefix(*address, "https://"), "/")
		if path == "" {
			t.Fatalf("the built-in service lacks a URL: %+v", service.Auth)
		}
		*address = server.URL + "/" + path
	}
	return service, revoked
}

func signIn(t *testing.T, service *policies.Service, secret string) (accounts *connect.Accounts, made connect.Connection, notices string) {
	h, err := home.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	place := vault.Open(vault.Config{Dir: h.Secrets(), KeyFile: filepath.Join(t.TempDir(), "key")})
	stored := vault.NewAccounts(place)
	accounts = connect.InCore(h, place, stored, func(string, any) {}, func(message string) { notices += message })
	made, err = accounts.Connect(t.Context(), connect.Request{
		Service: service, Secrets: map[string]string{vault.ClientID: "the-client", vault.ClientSecret: secret},
		Write: true, Show: func(connect.Page) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	if standing, err := stored.Standing(t.Context(), service); err != nil || !slices.Equal(standing.Scopes, made.Scopes) {
		t.Errorf("%v were granted, and %v stored (%v)", made.Scopes, standing.Scopes, err)
	}
	return accounts, made, notices
}

func TestAScopeForWritingCountsOnlyIfItWasGranted(t *testing.T) {
	t.Parallel()
	for listed, want := range map[string]string{
		"gist,read:org,read:user,repo": "[read:user read:org repo gist] false false",
		"":                             "[read:user read:org repo gist] false false",
		"read:org read:user":           "[read:user read:org] true true",
	} {
		t.Run(listed, func(t *testing.T) {
			t.Parallel()
			service, _ := gitHub(t, listed)
			_, made, notices := signIn(t, service, "")
			if got := fmt.Sprint(made.Scopes, made.ReadOnly, strings.Contains(notices, "repo was not granted")); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestGitHubIsRevokedIfThereIsAClientSecret(t *testing.T) {
	t.Parallel()
	for secret, want := range map[string]string{"the-secret": `the-client:the-secret {"access_token":"the-token"}`, "": ""} {
		t.Run(secret, func(t *testing.T) {
			t.Parallel()
			service, revoked := gitHub(t, "")
			accounts, _, _ := signIn(t, service, secret)
			removal, err := accounts.Disconnect(t.Context(), service.Name)
			close(revoked)
			if got := <-revoked; err != nil || got != want || removal.Revoked != (want != "") || removal.Failed() {
				t.Errorf("%v (%v); the provider got %q", removal, err, got)
			}
		})
	}
}
