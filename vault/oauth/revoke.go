package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// ErrCannotRevoke is the error of a client that has no way to revoke a token.
var ErrCannotRevoke = errors.New("the provider gives this client no way to revoke a token")

// Revoke ends a login at the provider.
func (c *Client) Revoke(ctx context.Context, token Token) error {
	github := c.Provider.RevokeStyle == "github"
	switch {
	case c.Provider.RevokeURL == "" || github && c.Secret == "":
		return ErrCannotRevoke
	case github:
		return c.deleteGrant(ctx, token)
	case token.Refresh == "":
		return c.revokeOne(ctx, token.Access)
	}
	refreshErr, accessErr := c.revokeOne(ctx, token.Refresh), c.revokeOne(ctx, token.Access)
	// Google ends both with the first, and then refuses the second. Notion takes only an access token.
	if refused, ok := errors.AsType[*Error](refreshErr); ok && refused.status == http.StatusBadRequest && accessErr == nil {
		return nil
	}
	if isVoid(refreshErr) && isVoid(accessErr) {
		return nil
	}
	return refreshErr
}

// isVoid reports Google's answer for a token that was revoked already.
func isVoid(err error) bool {
	refused, ok := errors.AsType[*Error](err)
	return ok && refused.code == "invalid_token"
}

func (c *Client) revokeOne(ctx context.Context, token string) error {
	form := url.Values{"token": {token}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Provider.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", formType)
	return c.send(request)
}

func (c *Client) deleteGrant(ctx context.Context, token Token) error {
	// GitHub finds the grant only by an access token that is still good.
	if token.Expired() && token.Refresh != "" {
		var err error
		if token, err = c.Refresh(ctx, token.Refresh); err != nil {
			return err
		}
	}
	body, err := json.Marshal(map[string]string{"access_token": token.Access})
	if err != nil {
		return err
	}
	address := strings.ReplaceAll(c.Provider.RevokeURL, "{client_id}", url.PathEscape(c.ID))
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, address, strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", jsonType)
	request.SetBasicAuth(c.ID, c.Secret)
	return c.send(request)
}

func (c *Client) send(request *http.Request) error {
	reply, err := c.http().Do(request)
	if err != nil {
		return c.explain(c.Provider.RevokeURL, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		return nil
	}
	body, _ := io.ReadAll(reply.Body) // it is in memory already
	return c.refusal(c.Provider.RevokeURL, reply.StatusCode, body)
}
