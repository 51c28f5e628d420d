package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault/oauth"
)

// The names of the secrets that a service with tokens takes.
const (
	ClientID     = "client_id"
	ClientSecret = "client_secret"
	// PlainToken stands in for OAuth, where a provider hands out tokens by hand.
	PlainToken = "token"
)

// login is the OAuth part of an account.
type login struct {
	ID       string         `json:"id"`     // new at each connect
	Serial   int            `json:"serial"` // counts refreshes
	Provider oauth.Provider `json:"provider"`
	ClientID string         `json:"client_id"`
	Scopes   []string       `json:"scopes,omitempty"`
	Token    oauth.Token    `json:"token"`
	Earlier  string         `json:"earlier,omitempty"` // the last access token, which may still work and so is masked
	Steady   bool           `json:"steady,omitempty"`  // the last refresh left the refresh token as it was
	Ended    string         `json:"ended,omitempty"`   // why the provider no longer refreshes it
}

// UseProxy sends requests for tokens through the upstream proxy that setting
// returns, if it returns one. Call it before any other method.
func (a *Accounts) UseProxy(setting func() string) { a.transport = oauth.NewTransport(setting) }

// Client returns the OAuth client with which to connect a service. With no
// client_id given, it is the one that is stored, or else the service's own.
// Bad or missing secrets are a fault.Invalid.
func (a *Accounts) Client(ctx context.Context, service *policies.Service, given map[string]string, write bool) (*oauth.Client, error) {
	given = maps.Clone(given)
	maps.DeleteFunc(given, func(_, value string) bool { return trimSecret(value) == "" })
	known := a.KnownClient(ctx, service)
	if id, ok := given[ClientID]; !ok || trimSecret(id) == known[ClientID] {
		maps.Copy(known, given)
		given = known
	}
	names := []string{ClientID, ClientSecret}
	optional := service.Auth.Type == policies.AuthOAuth && given[ClientSecret] == ""
	if err := checkNames(service, given, names); err != nil {
		return nil, err
	}
	if optional {
		names = names[:1]
	}
	secrets, err := cleanSecrets(service, given, names)
	if err != nil {
		return nil, err
	}
	scopes := slices.Clone(service.Auth.Scopes)
	for _, scope := range service.Auth.WriteScopes {
		if write && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	a.masker.learn(map[string]string{ClientSecret: secrets[ClientSecret]})
	return a.client(&login{Provider: oauth.ProviderOf(service.Auth), ClientID: secrets[ClientID], Scopes: scopes}, secrets), nil
}

// KnownClient returns the client_id and client_secret that need not be asked
// for, if any. A stored client counts only while the provider's URLs are the
// ones that it was given for.
func (a *Accounts) KnownClient(ctx context.Context, service *policies.Service) map[string]string {
	stored, err := a.load(service.Name, credentialStale).wait(ctx)
	switch {
	case err == nil && stored.Login != nil && stored.Login.Provider.SameURLs(oauth.ProviderOf(service.Auth)):
		return map[string]string{ClientID: stored.Login.ClientID, ClientSecret: stored.Secrets[ClientSecret]}
	case service.Auth.ClientID != "":
		return map[string]string{ClientID: service.Auth.ClientID}
	}
	return map[string]string{}
}

func (a *Accounts) client(l *login, secrets map[string]string) *oauth.Client {
	return &oauth.Client{
		Provider: l.Provider, ID: l.ClientID, Secret: secrets[ClientSecret], Scopes: l.Scopes,
		Transport: a.transport, Mask: a.MaskString,
	}
}

// Keep stores a new login in place of whatever the service had. From then on its
// secrets go only to the origins and the provider's URLs that it has now.
func (a *Accounts) Keep(ctx context.Context, service *policies.Service, client *oauth.Client, token oauth.Token) error {
	return a.replace(ctx, service.Name, &account{
		Version: accountVersion, Type: service.Auth.Type, Origins: slices.Clone(service.Origins),
		Secrets: map[string]string{ClientSecret: client.Secret},
		Login:   &login{ID: rand.Text(), Provider: client.Provider, ClientID: client.ID, Scopes: client.Scopes, Token: token},
	})
}

// CheckStorage fails if a secret could not be stored now, so that nobody is
// sent through a consent page in vain.
func (a *Accounts) CheckStorage(ctx context.Context) error {
	const name = "probe"
	if err := a.vault.Set(ctx, name, []byte(name)); err != nil {
		return err
	}
	if err := a.vault.Delete(ctx, name); !errors.Is(err, ErrNotFound) { // another process may check too
		return err
	}
	return nil
}

// bearer returns the headers of a service that takes a token.
func (a *account) bearer(service *policies.Service) http.Header {
	header := http.Header{}
	for name, value := range service.Auth.Headers {
		header.Set(name, value)
	}
	header.Set("Authorization", a.authorization())
	return header
}

func (a *account) authorization() string {
	if a.Login == nil {
		return "Bearer " + a.Secrets[PlainToken]
	}
	return "Bearer " + a.Login.Token.Access
}

// renewable reports whether there is a way to a new token without the person.
func (a *account) renewable() bool {
	return a.Login != nil && a.Login.Ended == "" && (a.Login.Token.Refresh != "" || a.Type == policies.AuthClientCredentials)
}

// ended returns why a login is of no more use, or nil.
func (a *account) ended(name string) error {
	switch {
	case a.Login == nil:
	case a.Login.Ended != "":
		return reconnect(name, "its login was revoked or has run out: "+a.Login.Ended)
	case a.Login.Token.Expired() && !a.renewable():
		return reconnect(name, "its token has run out, and the provider gave no way to refresh it")
	}
	return nil
}

func reconnect(name, why string) error {
	return fault.New(fault.NotConnected, "%s is no longer connected, since %s. Ask the person to run `gatehouse connect %[1]s`", name, why)
}

// withLogin returns a copy with a changed login. Accounts are shared, and never changed.
func (a *account) withLogin(change func(*login)) *account {
	next, l := *a, *a.Login
	change(&l)
	next.Login = &l
	return &next
}
