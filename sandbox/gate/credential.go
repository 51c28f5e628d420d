package gate

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// credential is what a service adds to a request. The zero value adds nothing.
type credential struct {
	header  http.Header
	query   url.Values
	origins []string
}

// credentialFor fails unless the service's credential may go with the request.
func (s *Session) credentialFor(ctx context.Context, rules *policies.Rules, h *hop) (c credential, err error) {
	service := rules.Services[h.Service]
	if service == nil {
		return c, fault.New(fault.Denied, "there is no service %.60q; list_access shows those that may be used", h.Service)
	}
	c.header, c.query, c.origins, err = s.config.Keys.Credential(ctx, service)
	switch {
	case err != nil:
		err = fault.From(err, fault.NotConnected)
	case !slices.Contains(c.origins, h.URL.Origin()):
		err = fault.New(fault.NotConnected, "%s was not an origin of %s when that was connected, so its credential does not go there; ask the person to run `gatehouse connect %s` again",
			h.URL.Origin(), service.Name, service.Name)
	case !isSecure(h.URL):
		err = fault.New(fault.Denied, "the credential of %s goes only over TLS; use an https:// origin", service.Name)
	default:
		err = c.checkClash(h)
	}
	return c, err
}

// isSecure relies on the dialer, which never looks up a localhost name.
func isSecure(u *policies.URL) bool {
	addr, _ := u.Addr()
	return u.Scheme() == "https" || addr.IsLoopback() || isLocalhost(u.Hostname())
}

// checkClash keeps the caller from putting another account's credential in the
// place of this one, where a rule or a yes was meant for the person's account.
func (c credential) checkClash(h *hop) error {
	clash := func(kind, name string) error {
		return fault.New(fault.Invalid, "the %s %s is set by the service %s; leave it out", kind, name, h.Service)
	}
	if name, found := findHeader(h.Header, "Authorization"); found {
		return clash("header", name)
	}
	for own := range c.header {
		if name, found := findHeader(h.Header, own); found {
			return clash("header", name)
		}
	}
	for name := range paramNames(h.URL.Query()) {
		if c.ownsParam(name) || isTokenParam(name) {
			return clash("query parameter", name)
		}
	}
	if len(h.Body) == 0 {
		return nil
	}
	for name := range formNames(h.Header.Get("Content-Type"), h.Body) {
		if c.ownsParam(name) || isTokenParam(name) {
			return clash("form field", name)
		}
	}
	return nil
}

// isTokenParam reports whether a server may take a parameter's token over the
// header's. Google also reads its own parameters with a $ before them.
func isTokenParam(folded string) bool {
	switch strings.TrimPrefix(folded, "$") {
	case "access_token", "oauth_token", "bearer_token":
		return true
	}
	return false
}

func (c credential) ownsParam(folded string) bool {
	for own := range c.query {
		if foldParam(own) == folded {
			return true
		}
	}
	return false
}

func (c credential) attach(request *http.Request) {
	for name, values := range c.header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if len(c.query) > 0 {
		if request.URL.RawQuery != "" {
			request.URL.RawQuery += "&"
		}
		request.URL.RawQuery += c.query.Encode()
	}
}

// recall readies the mask for a server that knows a secret, and may show it
// even to a request that did not carry it. It reports whether u is such a server's.
func (s *Session) recall(ctx context.Context, rules *policies.Rules, u *policies.URL) (known bool) {
	// A final dot names the same server.
	origin := strings.Replace(u.Origin(), u.Hostname(), strings.TrimRight(u.Hostname(), "."), 1)
	for _, service := range rules.Services {
		if slices.Contains(service.Origins, origin) || slices.Contains(service.Origins, u.Origin()) {
			s.config.Keys.Recall(ctx, service)
			known = true
		}
	}
	return known
}

// checkWholeReply refuses to ask a server that knows a secret for a part of a
// reply, since a secret that arrives in pieces cannot be masked.
func checkWholeReply(h *hop) error {
	for _, name := range [...]string{"Range", "Request-Range", "X-Range", "X-Ms-Range"} {
		if name, found := findHeader(h.Header, name); found {
			return fault.New(fault.Invalid, "the header %s cannot be sent to a service, since a part of a reply cannot be checked for secrets; ask for the whole reply, or page it by query parameters", name)
		}
	}
	return nil
}
