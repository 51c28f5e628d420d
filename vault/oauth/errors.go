package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"

	"gatehouse/internal/plain"
)

const maxQuoted = 300

// Cause says what a failure means for a login.
type Cause int

// The causes. Only a provider's plain word is anything but Passing.
const (
	Passing   Cause = iota // trying later may work
	BadGrant               // the login has been revoked, or has run out
	BadClient              // the client's id or secret is refused
)

// Error is a failure at a provider, in words that hold no secret.
type Error struct {
	Cause   Cause
	code    string // the provider's, if it gave one
	status  int
	message string
	// unanswered is set if no reply came, so that the provider may have acted unheard.
	unanswered bool
}

func (e *Error) Error() string { return e.message }

// CauseOf returns the cause of any error.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return Passing
}

// Unanswered reports whether a request failed with no reply from the provider.
func Unanswered(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.unanswered
}

func (e *Error) withNoReply() *Error {
	e.unanswered = true
	return e
}

func failure(address, format string, args ...any) *Error {
	host := "the provider"
	if u, err := url.Parse(address); err == nil {
		host = u.Host
	}
	return &Error{message: host + " " + fmt.Sprintf(format, args...)}
}

// quote masks before it cuts, since half a secret would not be found.
func (c *Client) quote(text string) string { return plain.Line(plain.Clip(c.Mask(text), maxQuoted)) }

// explain rewords the library's errors, which may hold a whole reply.
func (c *Client) explain(address string, err error) *Error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return c.refusal(address, refused.Response.StatusCode, refused.Body)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return failure(address, "did not answer in time").withNoReply()
	}
	if sending, ok := errors.AsType[*url.Error](err); ok {
		return failure(address, "could not be reached (%s)", c.quote(sending.Err.Error())).withNoReply()
	}
	return failure(address, "answered with no usable token (%s)", c.quote(err.Error()))
}

func (c *Client) refusal(address string, status int, body []byte) *Error {
	code, detail := errorIn(body)
	words := fmt.Sprintf("HTTP %d", status)
	if code != "" || detail != "" {
		words = c.quote(joinWords(code, detail))
	}
	e := failure(address, "refused (%s)", words)
	e.code, e.status = code, status
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
	case code == "invalid_grant" || code == "bad_refresh_token": // the second of each pair is GitHub's word
		e.Cause = BadGrant
	case code == "invalid_client" || code == "incorrect_client_credentials" || code == "unauthorized_client" ||
		status == http.StatusUnauthorized:
		e.Cause = BadClient
	}
	return e
}

func joinWords(code, detail string) string {
	if code == "" || detail == "" {
		return code + detail
	}
	return code + ": " + detail
}

// errorIn reads the error of a reply in JSON or form encoding.
func errorIn(body []byte) (code, detail string) {
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil {
		form, _ := url.ParseQuery(string(body)) // what does parse is enough
		return form.Get("error"), form.Get("error_description")
	}
	text := func(name string) string {
		value, _ := fields[name].(string)
		return value
	}
	return text("error"), cmp.Or(text("error_description"), text("message"))
}
