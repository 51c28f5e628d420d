package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"golang.org/x/oauth2"
)

// ConsentTimeout is how long a person has to answer the consent page. Nothing
// tells Gatehouse that the page was closed.
const ConsentTimeout = 5 * time.Minute

// ownParams make the flow safe, so a service's file cannot replace them.
var ownParams = []string{"state", "redirect_uri", "response_type", "client_id", "scope", "code_challenge", "code_challenge_method"}

// Consent describes one run of the authorization code flow.
type Consent struct {
	URL    string
	Params map[string]string
	Port   int // of the redirect; 0 for any
	// Show takes the person to the consent page. It must not wait for them.
	Show func(url string)
	// Notice is told of requests that were ignored, from another goroutine.
	Notice func(message string)
	// Keep stores the token, before the page tells the person that all went well.
	Keep func(Token) error
}

// Authorize runs the authorization code flow, with PKCE and a loopback redirect.
func (c *Client) Authorize(ctx context.Context, consent Consent) (err error) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	redirect, err := listen(consent.Port, state, consent.Notice)
	if err != nil {
		return err
	}
	defer func() { redirect.finish(err) }()

	config := c.config()
	config.Endpoint.AuthURL, config.RedirectURL = consent.URL, redirect.url
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	for name, value := range consent.Params {
		if !slices.Contains(ownParams, name) {
			options = append(options, oauth2.SetAuthURLParam(name, value))
		}
	}
	consent.Show(config.AuthCodeURL(state, options...))

	var answer url.Values
	select {
	case answer = <-redirect.answer:
	case <-time.After(ConsentTimeout):
		return fmt.Errorf("the consent page was not answered in %.0f minutes; it may have been closed", ConsentTimeout.Minutes())
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	switch {
	case answer.Has("error"):
		return fmt.Errorf("access was not granted (%s)", c.quote(joinWords(answer.Get("error"), answer.Get("error_description"))))
	case answer.Get("code") == "":
		return errors.New("the consent page sent back no code")
	}
	token, err := c.accept(config.Exchange(c.context(ctx), answer.Get("code"), oauth2.VerifierOption(verifier)))
	if err != nil {
		return err
	}
	return consent.Keep(token)
}
