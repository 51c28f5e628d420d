package boundary

import (
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// maxOverrides bounds the methods that one request may ask to be taken for.
const maxOverrides = 4

// read turns a paused request into the guard's form of it.
func (b *Boundary) read(f *flight, header http.Header, from sender, navigation bool) (*guard.Request, error) {
	paused := f.event.Request
	if _, scheme := cleanURL(paused.URL); !isWeb(scheme) {
		return nil, schemeDenial(scheme)
	}
	url, err := policies.ParseURL(paused.URL)
	if err != nil {
		return nil, fault.New(fault.Invalid, "a request of the page's was not sent: %v", err)
	}
	header.Del("Cookie")
	page := &guard.Page{MovesTab: navigation, Opaque: paused.HasPostData && len(paused.PostDataEntries) == 0}
	request := &guard.Request{Method: paused.Method, URL: url, Header: header, Page: page}
	for _, entry := range paused.PostDataEntries {
		request.Body = append(request.Body, entry.Bytes...)
		page.Opaque = page.Opaque || entry.Bytes == nil
	}

	facts := &page.Facts
	facts.Kind = kindOf(f.event.ResourceType, request, navigation)
	if paused.Method == http.MethodOptions {
		facts.Announces = header.Get("Access-Control-Request-Method")
	}
	// A style sheet of another site's is the referrer of what it loads.
	referrer := siteOf(header.Get("Referer"))
	facts.Foreign = referrer != "" && referrer != url.Site()
	b.mu.Lock()
	if f.event.RedirectedRequestID != "" {
		if f.from != nil {
			request.RedirectedFrom = f.from.url
		}
		facts.Foreign = facts.Foreign || request.RedirectedFrom == nil || f.from.foreign || f.from.url.Site() != url.Site()
	}
	f.url, f.foreign = url, facts.Foreign
	b.mu.Unlock()

	fields := newVeil(b.config.Secrets).show(request, from.page)
	if facts.Overrides = overrides(header, fields); len(facts.Overrides) > maxOverrides {
		return nil, fault.New(fault.Denied, "a request of the page's was not sent: it names more than %d methods", maxOverrides)
	}
	return request, nil
}

func kindOf(resource network.ResourceType, request *guard.Request, navigation bool) policies.PageKind {
	switch {
	case resource == network.ResourceTypePing, resource == network.ResourceTypeCSPViolationReport,
		request.Header.Get("Content-Type") == "application/reports+json":
		return policies.Beacon
	case resource == network.ResourceTypeDocument && request.Method != http.MethodGet:
		return policies.Form
	case navigation:
		return policies.Navigation
	}
	return policies.Load
}

// overrides lists the methods that many frameworks would act on in place of the
// real one. Ordinary sites' forms rely on this, so it is decided, not refused.
func overrides(header http.Header, fields []field) (methods []string) {
	note := func(name, value string) {
		name = strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
		if !strings.HasSuffix(name, "method_override") && !slices.Contains([]string{"_method", "__method", "_httpmethod", "$httpmethod", "x_http_method"}, name) {
			return
		}
		method := strings.ToUpper(strings.TrimSpace(value))
		if method = method[:min(len(method), 20)]; method != "" && len(methods) <= maxOverrides && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	for name, values := range header {
		note(name, values[0])
	}
	for _, f := range fields {
		note(f.key, f.value)
	}
	slices.Sort(methods)
	return methods
}
