package gate

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

// discardShort reads a redirect's usual few bytes, so that its connection can be reused.
func discardShort(response *http.Response) {
	if 0 < response.ContentLength && response.ContentLength <= 4<<10 {
		_, _ = io.Copy(io.Discard, response.Body) // a failure costs only the connection
	}
}

// follow returns the request that a redirect leads to, by the rules of fetch.
func (x *exchange) follow(response *http.Response) (*hop, error) {
	if x.redirect == redirectError {
		return nil, fault.New(fault.Network, `%s answered with a redirect (%d), and redirect is "error"; use "follow" or "manual"`, x.URL.Origin(), response.StatusCode)
	}
	if x.redirects == MaxRedirects {
		return nil, fault.New(fault.Network, `the request was redirected more than %d times; use redirect "manual" to see where it leads`, MaxRedirects)
	}
	target, err := x.locate(response.Header.Get("Location"))
	if err != nil {
		return nil, err
	}
	next := &hop{Request: x.Request, redirect: x.redirect, redirects: x.redirects + 1}
	next.URL, next.RedirectedFrom, next.Header = target, x.URL, x.Header.Clone()
	if becomesGet(response.StatusCode, x.Method) {
		next.Method, next.Body = http.MethodGet, nil
		dropHeaders(next.Header, "Content-Type", "Content-Language", "Content-Location")
	}
	if target.Origin() != x.URL.Origin() {
		dropHeaders(next.Header, "Authorization", "Cookie")
	}
	// The name of the service is only ever inherited, so a chain that has left
	// its origins cannot steer the credential by coming back.
	if !x.staysInService(target) {
		next.Service = ""
	}
	return next, nil
}

// locate reads a Location. The journal, a question and the next server will all
// see the result, so it must hold no secret.
func (x *exchange) locate(location string) (*policies.URL, error) {
	location = x.withoutCredential(location)
	target, err := x.URL.Resolve(location)
	// Parsing lower-cases a host and drops tabs, so each form may hide what the other shows.
	if x.masker.finds(location) || x.masker.finds(unescape(location)) ||
		err == nil && (x.masker.finds(target.String()) || x.masker.keys.FindsInAnyCase(target.Hostname())) {
		return nil, fault.New(fault.Denied, `%s redirected to a URL that holds a secret, which is not followed; use redirect "manual" to see it masked`, x.URL.Origin())
	}
	if err != nil {
		return nil, fault.New(fault.Network, `%s redirected to a URL that cannot be followed (%v); use redirect "manual" to see it`, x.URL.Origin(), err)
	}
	if err := checkURL(target); err != nil {
		return nil, withNote(err, " (this is the URL that "+x.URL.Origin()+" redirected to)", false)
	}
	return target, nil
}

// withoutCredential drops the credential's parameters from a Location. Servers
// often repeat the query when they add a slash or move a path.
func (x *exchange) withoutCredential(location string) string {
	location, _, _ = strings.Cut(location, "#")
	base, query, _ := strings.Cut(location, "?")
	pairs := strings.Split(query, "&")
	count := len(pairs)
	pairs = slices.DeleteFunc(pairs, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return slices.Contains(x.credential.query[unescape(name)], unescape(value)) ||
			x.credential.ownsParam(foldParam(name)) && x.masker.finds(value)
	})
	switch {
	case len(pairs) == count:
		return location
	case len(pairs) == 0 && base != "":
		return base
	}
	return base + "?" + strings.Join(pairs, "&")
}

func (x *exchange) staysInService(target *policies.URL) bool {
	service := x.permit.Rules().Services[x.Service]
	return service != nil && isSecure(target) &&
		slices.Contains(service.Origins, target.Origin()) && slices.Contains(x.credential.origins, target.Origin())
}

func becomesGet(status int, method string) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodHead
	}
	return method == http.MethodPost && (status == http.StatusMovedPermanently || status == http.StatusFound)
}

func dropHeaders(header http.Header, names ...string) {
	for _, name := range names {
		delete(header, name)
	}
}
