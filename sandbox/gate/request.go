package gate

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// The values of Request.Redirect.
const (
	redirectFollow = "follow"
	redirectManual = "manual"
	redirectError  = "error"
)

// hop is one request on the wire: the agent's own, or one that a redirect led to.
type hop struct {
	guard.Request
	redirect  string
	redirects int // how many led here
}

func newHop(rules *policies.Rules, request Request) (*hop, error) {
	h := &hop{redirect: cmp.Or(request.Redirect, redirectFollow)}
	h.Service, h.Body = request.Service, request.Body
	if h.redirect != redirectFollow && h.redirect != redirectManual && h.redirect != redirectError {
		return nil, fault.New(fault.Invalid, `redirect is %.40q; use "follow", "manual" or "error"`, h.redirect)
	}
	var err error
	if h.Method, err = readMethod(request.Method); err != nil {
		return nil, err
	}
	if len(h.Body) > 0 && (h.Method == http.MethodGet || h.Method == http.MethodHead) {
		return nil, fault.New(fault.Invalid, "a %s request cannot have a body; leave it out, or use POST", h.Method)
	}
	if h.Service == "" {
		h.URL, err = policies.ParseURL(request.URL)
	} else {
		h.URL, err = rules.ServiceURL(h.Service, h.Method, request.URL)
	}
	if errors.Is(err, policies.ErrUnknownService) {
		return nil, fault.From(err, fault.Denied)
	}
	if err != nil {
		return nil, fault.From(err, fault.Invalid)
	}
	if err := checkURL(h.URL); err != nil {
		return nil, err
	}
	if h.Header, err = readHeader(request.Header); err != nil {
		return nil, err
	}
	return h, checkBodyOverride(h.Header.Get("Content-Type"), h.Body)
}

func readMethod(method string) (string, error) {
	const longest = 32
	method = cmp.Or(method, http.MethodGet)
	if len(method) > longest || !httpguts.ValidHeaderFieldName(method) { // both are tokens
		return "", fault.New(fault.Invalid, "%.40q is not an HTTP method; use one such as GET or POST", method)
	}
	switch method = strings.ToUpper(method); method {
	case http.MethodConnect, http.MethodTrace, "TRACK", "WS":
		return "", fault.New(fault.Invalid, "the method %s cannot be used; use one such as GET or POST", method)
	}
	return method, nil
}

// checkURL applies to the agent's URL and to each redirect's.
func checkURL(u *policies.URL) error {
	switch {
	case u.Scheme() != "https" && u.Scheme() != "http":
		return fault.New(fault.Invalid, "a request cannot open a WebSocket; use an https:// or http:// URL")
	case u.HasUserinfo():
		return fault.New(fault.Invalid, "the URL holds a user name or password; leave them out, and name a connected service instead")
	}
	return checkFormOverride("query", u.Query())
}
