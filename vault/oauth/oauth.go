// Package oauth speaks OAuth 2 to a provider: it gets, refreshes and revokes
// tokens. It stores nothing.
package oauth

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"gatehouse/policies"
)

const (
	maxToken = 16 << 10
	// refreshAhead is how long before its end a token is replaced, at most.
	refreshAhead = 5 * time.Minute
)

// Provider is where a client's secrets may go, and in what shape. It is stored
// with an account, so that editing the service's file cannot move it.
type Provider struct {
	TokenURL    string            `json:"token_url"`
	DeviceURL   string            `json:"device_url,omitempty"`
	RevokeURL   string            `json:"revoke_url,omitempty"`
	RevokeStyle string            `json:"revoke_style,omitempty"`
	TokenBody   string            `json:"token_body,omitempty"`
	TokenAuth   string            `json:"token_auth,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
}

// ProviderOf returns the provider that a service's file describes.
func ProviderOf(auth policies.Auth) Provider {
	return Provider{
		TokenURL: auth.TokenURL, DeviceURL: auth.DeviceURL, RevokeURL: auth.RevokeURL, RevokeStyle: auth.RevokeStyle,
		TokenBody: auth.TokenBody, TokenAuth: auth.TokenAuth, Headers: auth.Headers,
	}
}

// SameURLs reports whether two providers get secrets at the same places.
func (p Provider) SameURLs(other Provider) bool {
	return p.TokenURL == other.TokenURL && p.DeviceURL == other.DeviceURL && p.RevokeURL == other.RevokeURL
}

// Client is an OAuth client, as the person registered it with a provider.
type Client struct {
	Provider   Provider
	ID, Secret string
	Scopes     []string
	// Transport carries the requests; see NewTransport.
	Transport http.RoundTripper
	// Mask hides secrets in a provider's words.
	Mask func(string) string
}

// Token is what a provider hands out. Its times are zero if it names no end.
type Token struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh,omitempty"`
	Due     time.Time `json:"due,omitzero"` // when to replace it
	Expiry  time.Time `json:"expiry,omitzero"`

	scopes string // as the provider listed them, if it did
}

// Lacks reports whether the provider has said that a new token is without a scope. One that lists none has granted all.
func (t Token) Lacks(scope string) bool {
	granted := strings.Fields(strings.ReplaceAll(t.scopes, ",", " ")) // GitHub's list has commas
	return len(granted) > 0 && !slices.ContainsFunc(granted, func(name string) bool { return strings.EqualFold(name, scope) })
}

// IsDue reports whether it is time to replace the token.
func (t Token) IsDue() bool { return !t.Due.IsZero() && time.Now().After(t.Due) }

// Expired reports whether the token is past its end.
func (t Token) Expired() bool { return !t.Expiry.IsZero() && time.Now().After(t.Expiry) }

// Refresh trades a refresh token for new tokens.
func (c *Client) Refresh(ctx context.Context, refresh string) (Token, error) {
	return c.accept(c.config().TokenSource(c.context(ctx), &oauth2.Token{RefreshToken: refresh}).Token())
}

// OwnToken gets a token for the client itself: the client credentials grant.
func (c *Client) OwnToken(ctx context.Context) (Token, error) {
	config := clientcredentials.Config{
		ClientID: c.ID, ClientSecret: c.Secret, TokenURL: c.Provider.TokenURL, Scopes: c.Scopes, AuthStyle: c.authStyle(),
	}
	return c.accept(config.Token(c.context(ctx)))
}

// authStyle is never left open, since the library would then send a one-time
// code or token twice.
func (c *Client) authStyle() oauth2.AuthStyle {
	if c.Provider.TokenAuth == "basic" && c.Secret != "" {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

func (c *Client) config() *oauth2.Config {
	return &oauth2.Config{ClientID: c.ID, ClientSecret: c.Secret, Scopes: c.Scopes, Endpoint: oauth2.Endpoint{
		TokenURL: c.Provider.TokenURL, DeviceAuthURL: c.Provider.DeviceURL, AuthStyle: c.authStyle(),
	}}
}

func (c *Client) context(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, c.http())
}

func (c *Client) accept(got *oauth2.Token, err error) (Token, error) {
	if err != nil {
		return Token{}, c.explain(c.Provider.TokenURL, err)
	}
	unfit := func(r rune) bool { return r < ' ' || r > '~' }
	switch {
	case len(got.AccessToken) > maxToken || len(got.RefreshToken) > maxToken:
		return Token{}, failure(c.Provider.TokenURL, "gave a token over the limit of %d KiB", maxToken>>10)
	case strings.ContainsFunc(got.AccessToken+got.RefreshToken, unfit):
		return Token{}, failure(c.Provider.TokenURL, "gave a token with characters that no token may have")
	}
	token := Token{Access: got.AccessToken, Refresh: got.RefreshToken}
	token.scopes, _ = got.Extra("scope").(string)
	if life := time.Until(got.Expiry); life > 0 {
		// Round drops the monotonic clock, which stands still while a laptop sleeps.
		token.Expiry = got.Expiry.Round(0)
		token.Due = token.Expiry.Add(-min(refreshAhead, life/2))
	}
	return token, nil
}
