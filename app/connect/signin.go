package connect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gatehouse/app/launch"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault"
	"gatehouse/vault/oauth"
)

// Flow is a way for a person to give their consent.
type Flow string

// The flows. With none named, Connect chooses.
const (
	CodeFlow   Flow = "code"
	DeviceFlow Flow = "device"
)

// Request is what a person gave to connect a service.
type Request struct {
	Service *policies.Service
	// Secrets are a key's, an OAuth client's, or a plain token. With none, a known client is used.
	Secrets map[string]string
	Write   bool
	Flow    Flow
	// NoBrowser is set if the consent page may be opened on another machine.
	NoBrowser bool
	// Show takes the person to a consent page. It must not wait for them.
	Show func(Page)
}

// Page is where a person gives their consent. Its texts are safe to print.
type Page struct {
	URL    string
	Code   string // to enter there, in the device flow
	Within time.Duration
}

// Connection is what was connected.
type Connection struct {
	Stored bool     // if not, any earlier login is as it was
	Scopes []string // that were asked for, less any for writing that the provider withheld
	// ReadOnly is set if the service has scopes for writing, which were left out.
	ReadOnly bool
}

// Connect gets a service's credential and stores it. Bad input is a fault.Invalid.
func (a *Accounts) Connect(ctx context.Context, r Request) (made Connection, err error) {
	if token, plain := plainToken(r); plain {
		err = a.stored.Connect(ctx, r.Service, map[string]string{vault.PlainToken: token})
	} else if r.Service.Auth.Type == policies.AuthKey {
		err = a.stored.Connect(ctx, r.Service, r.Secrets)
	} else {
		made.Scopes, err = a.signIn(ctx, r)
		writes := r.Service.Auth.WriteScopes
		made.ReadOnly = len(writes) > 0 && (!r.Write || !slices.ContainsFunc(writes, func(scope string) bool { return slices.Contains(made.Scopes, scope) }))
	}
	if err != nil {
		return Connection{}, err
	}
	made.Stored = true
	launch.NoteEnvironment(a.home)
	return made, a.announce(ctx, "connect", change{Service: r.Service.Name, Origins: r.Service.Origins, Scopes: made.Scopes})
}

func plainToken(r Request) (token string, given bool) {
	token, asToken := r.Secrets[vault.PlainToken]
	key, asKey := r.Secrets["key"]
	return cmp.Or(token, key), r.Service.Auth.Type == policies.AuthOAuth && len(r.Secrets) == 1 && (asToken || asKey)
}

func (a *Accounts) signIn(ctx context.Context, r Request) (scopes []string, err error) {
	if err := a.CheckStorage(ctx); err != nil {
		return nil, err
	}
	client, err := a.stored.Client(ctx, r.Service, r.Secrets, r.Write)
	if err != nil {
		return nil, err
	}
	auth := r.Service.Auth
	flow, err := chooseFlow(r, client.Secret != "")
	if err != nil {
		return nil, err
	}
	keep := func(token oauth.Token) error {
		client.Scopes = a.granted(auth, client.Scopes, token)
		return a.stored.Keep(ctx, r.Service, client, token)
	}
	var token oauth.Token
	switch flow {
	case CodeFlow:
		err = client.Authorize(ctx, oauth.Consent{
			URL: auth.AuthorizeURL, Params: auth.AuthorizeParams, Port: auth.RedirectPort, Notice: a.notice, Keep: keep,
			Show: func(url string) { r.Show(Page{URL: url, Within: oauth.ConsentTimeout}) },
		})
	case DeviceFlow:
		token, err = client.Device(ctx, func(code oauth.DeviceCode) { r.Show(Page{code.URL, code.Code, time.Until(code.Expiry)}) })
	default:
		token, err = client.OwnToken(ctx)
	}
	if err == nil && flow != CodeFlow {
		err = keep(token)
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not connected: %w. Any earlier login is as it was; %s", r.Service.Name, err, a.nextStep(err))
	}
	return client.Scopes, nil
}

// granted leaves out the scopes for writing that the person did not tick: Google's page has a box for each.
// Others are not compared, since providers rename some and leave some unlisted.
func (a *Accounts) granted(auth policies.Auth, asked []string, token oauth.Token) []string {
	return slices.DeleteFunc(asked, func(scope string) bool {
		withheld := auth.Type == policies.AuthOAuth && slices.Contains(auth.WriteScopes, scope) && token.Lacks(scope)
		if withheld {
			a.notice(fmt.Sprintf("%s was not granted; to have it, connect again and allow it on the consent page", plain.Line(scope)))
		}
		return withheld
	})
}

func (a *Accounts) nextStep(err error) string {
	const checkClient = "check the client_id and client_secret, and give them again"
	switch {
	case oauth.CauseOf(err) != oauth.BadClient:
		return "connect again to retry"
	case a.record != nil:
		return checkClient
	}
	return checkClient + " (--new-client asks for them)"
}

// chooseFlow prefers the code flow, which needs no typing. The device flow is
// for a client with no secret, and for a browser that cannot reach this machine.
func chooseFlow(r Request, hasSecret bool) (Flow, error) {
	auth := r.Service.Auth
	switch {
	case r.Flow == CodeFlow && auth.AuthorizeURL == "":
		return "", fault.New(fault.Invalid, "%s has no authorize_url, and so no code flow", r.Service.Name)
	case r.Flow == DeviceFlow && auth.DeviceURL == "":
		return "", fault.New(fault.Invalid, "%s has no device_url, and so no device flow", r.Service.Name)
	case r.Flow != "" || auth.Type != policies.AuthOAuth:
		return r.Flow, nil
	case auth.DeviceURL != "" && (auth.AuthorizeURL == "" || !hasSecret || r.NoBrowser):
		return DeviceFlow, nil
	}
	return CodeFlow, nil
}
