package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Kind sorts failures by what can be done about them.
type Kind string

// The kinds of failure.
const (
	Other       Kind = "other"
	WrongKey    Kind = "wrong key"
	Busy        Kind = "busy"        // a rate limit, an overload or a server's own fault
	Unreachable Kind = "unreachable" // no connection was made
	TooLong     Kind = "too long"    // the conversation does not fit the model
	NoImages    Kind = "no images"
	BadImage    Kind = "bad image" // one of the pictures is too large, or cannot be read
	BadState    Kind = "bad state" // the reasoning of an earlier reply is not taken back
	NoTools     Kind = "no tools"
	Cut         Kind = "cut"      // the reply broke off, fell silent or passed a limit
	Canceled    Kind = "canceled" // the caller's context ended; errors.Is finds its error
)

// Error is a failed attempt.
type Error struct {
	Kind       Kind
	Message    string        // one line for a person; it never holds the key
	Status     int           // of the HTTP refusal, if there was one
	RetryAfter time.Duration // the wait that the server asked for, if any
	Unbilled   bool          // certainly free; otherwise the attempt must count as its worst case

	canceled error
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the context's error for a Canceled attempt.
func (e *Error) Unwrap() error { return e.canceled }

// Temporary reports whether the same request may succeed later.
func (e *Error) Temporary() bool { return e.Kind == Busy || e.Kind == Cut || e.Kind == Unreachable }

var headlines = map[Kind]string{
	Other:       "the model call failed",
	WrongKey:    "the model's server refused the key (store another with `gatehouse connect model`)",
	Busy:        "the model's server cannot answer now",
	Unreachable: "cannot reach the model's server (check that it runs, and model.base_url in the settings)",
	TooLong:     "the conversation is too long for this model",
	NoImages:    "this model does not take images",
	BadImage:    "the model's server refused a picture",
	BadState:    "the model's server refused the model's earlier reasoning",
	NoTools:     "this model cannot call tools (choose another as model.name in the settings)",
	Cut:         "the model's reply broke off",
	Canceled:    "the model call was stopped",
}

func failure(kind Kind, detail string) *Error {
	return &Error{Kind: kind, Message: headlines[kind] + ": " + detail}
}

// refusal reads an HTTP answer that is not a stream.
func refusal(res *http.Response, body []byte) *Error {
	status := res.StatusCode
	said := complaint(body)
	if status < http.StatusBadRequest {
		said = "a redirect, which is never followed; set model.base_url to the final address"
	}
	kind := classify(status, string(body))
	if kind == Busy && res.Header.Get("X-Should-Retry") == "false" { // as both vendors' libraries read it
		kind = Other
	}
	e := failure(kind, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, said)))
	e.Status, e.RetryAfter = status, retryAfter(res.Header)
	// A gateway that gave up waiting says nothing of what the model behind it went on to do.
	const originTimeout = 524
	e.Unbilled = status != http.StatusGatewayTimeout && status != originTimeout
	return e
}

// streamFailure reads an error that came inside a stream.
func streamFailure(data []byte) *Error { return failure(classify(0, string(data)), complaint(data)) }

// complaint finds the sentence in an error's body, whose shape differs by server.
func complaint(body []byte) string {
	var outer struct {
		Error   json.RawMessage
		Message string
	}
	if json.Unmarshal(body, &outer) != nil {
		return string(body)
	}
	var inner struct{ Message string }
	if json.Unmarshal(outer.Error, &inner) != nil {
		_ = json.Unmarshal(outer.Error, &inner.Message) // Ollama's is a bare string; failing that, the whole body serves
	}
	return cmp.Or(inner.Message, outer.Message, string(body))
}

// classify goes by words as well as status, since local servers answer 500 to what they will never support.
func classify(status int, body string) Kind {
	body = strings.ToLower(body)
	switch {
	case status == http.StatusUnauthorized, mentions(body, "authentication_error", "invalid_api_key", "permission_error"):
		return WrongKey
	case mentions(body, "insufficient_quota", "credit_balance", "spend_limit", "spend limit", "usage_limit"): // 429s that no wait cures
		return Other
	case mentions(body, "request too large"): // OpenAI's 429 for more tokens than a whole minute allows
		return TooLong
	case status == http.StatusTooManyRequests:
		return Busy
	case status == http.StatusRequestEntityTooLarge, mentions(body, "prompt is too long", "context_length", "context length",
		"context window", "context size", "context limit", "exceed_context_size"):
		return TooLong
	}
	if kind := refusedPart(status, body); kind != Other {
		return kind
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == 0 && mentions(body, "overloaded", "rate_limit", "server_error", "api_error", "timeout_error") {
		return Busy
	}
	return Other
}

// refusedPart names the part of a request that the server would not take, or is Other.
func refusedPart(status int, body string) Kind {
	unsupported := mentions(body, "not support", "only supported", "unsupported content", "requires --", "not a multimodal")
	invalid := status == http.StatusBadRequest || status == 0
	switch {
	case unsupported && mentions(body, "image", "vision", "multimodal"):
		return NoImages
	case unsupported && mentions(body, "tool", "function"):
		return NoTools
	case invalid && mentions(body, "`thinking`", "invalid_encrypted_content"):
		return BadState
	case invalid && mentions(body, "image"):
		return BadImage
	}
	return Other
}

func mentions(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func retryAfter(h http.Header) time.Duration {
	const longest = 24 * time.Hour
	span := func(count float64, unit time.Duration) time.Duration {
		return time.Duration(min(count*float64(unit), float64(longest)))
	}
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return span(ms, time.Millisecond)
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return span(seconds, time.Second)
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), longest)
	}
	return 0
}
