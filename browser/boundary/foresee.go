package boundary

import (
	"net/http"

	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// Foresee returns the request that a frame's form is expected to make, as a question would
// show it, or nil. The real one is decided when it comes.
func (b *Boundary) Foresee(frame *tabs.Frame, method, address, body string) *guard.Request {
	url, err := policies.ParseURL(address)
	if err != nil || method == http.MethodGet && frame.Parent != nil {
		return nil
	}
	page := &guard.Page{Facts: policies.Page{Kind: policies.Navigation}}
	request := &guard.Request{Method: method, URL: url, Header: http.Header{}, Body: []byte(body), Page: page}
	if method != http.MethodGet {
		page.Facts.Kind = policies.Form
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	page.Facts.Overrides = overrides(nil, newVeil(b.config.Secrets).show(request, frame.Document().URL))
	return request
}
