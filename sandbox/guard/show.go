package guard

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"
)

// question words what the person is asked about an action.
func (p *Permit) question(wider grant) Question {
	q := Question{Rule: p.decision.Rule, Reason: p.guard.Mask(p.decision.Reason), Team: p.decision.Team, Scopes: []Scope{Once}}
	if use := p.action.Use; use != nil {
		q.Kind, q.Summary, q.Detail = cmp.Or(use.Kind, KindTool), use.Summary, p.guard.Mask(use.Detail)
		q.Files, q.Human, q.Tool, q.Subject = use.Files, use.Human, use.Tool, use.Subject
		if use.Navigates != "" {
			q.Requests = []ShownRequest{{Method: "GET", URL: p.guard.Mask(use.Navigates), BodySHA256: Hash(nil)}}
		} else if use.Submits != nil {
			q.Requests = []ShownRequest{p.guard.preview(use.Submits).shownRequest()}
		}
		return q
	}
	shown := p.shownRequest()
	q.Kind, q.Summary, q.Requests = KindRequest, "Send "+p.subject(), []ShownRequest{shown}
	if page := p.page(); page != nil {
		q.Files = page.Files
	}
	if shown.Account != "" {
		q.Summary += " with your " + shown.Account + " account"
	}
	if wider != (grant{}) {
		q.Grant = p.guard.Mask(wider.pattern)
		q.Scopes = append(q.Scopes, ForTask)
		// Ask beats allow, so against an ask rule a new allow rule would do nothing.
		if !p.decision.Listed && p.guard.Remember != nil {
			q.Scopes = append(q.Scopes, Always)
		}
	}
	return q
}

func (p *Permit) shownRequest() ShownRequest {
	r, mask := p.action.Request, p.guard.Mask
	shown := ShownRequest{
		Method:     r.Method,
		URL:        mask(r.URL.String()),
		Service:    r.Service,
		Write:      p.decision.Write,
		BodyBinary: !r.readable(),
		BodySize:   len(r.Body),
		BodySHA256: p.bodyHash(),
	}
	if service := p.rules.Services[r.Service]; service != nil {
		shown.Account = service.Title
	}
	if !shown.BodyBinary {
		shown.Body = mask(string(r.Body))
	}
	if len(r.Header) > 0 {
		shown.Headers = make(map[string]string, len(r.Header))
		for name, values := range r.Header {
			shown.Headers[name] = mask(strings.Join(values, ", "))
		}
	}
	if r.Page != nil {
		r.Page.show(&shown, mask)
	}
	return shown
}

// readable reports whether the person would read the body as the server will.
func (r *Request) readable() bool {
	if r.opaque() {
		return false
	}
	if len(r.Body) == 0 {
		return true
	}
	if !utf8.Valid(r.Body) || bytes.IndexByte(r.Body, 0) >= 0 || r.Header.Get("Content-Encoding") != "" {
		return false
	}
	for _, contentType := range r.Header.Values("Content-Type") {
		// Servers differ on a malformed or repeated parameter, so every mention counts.
		for _, rest := range strings.Split(strings.ToLower(contentType), "charset")[1:] {
			if !plainCharset.MatchString(rest) {
				return false
			}
		}
	}
	return true
}

// plainCharset matches what follows "charset" if that spells ASCII as ASCII.
var plainCharset = regexp.MustCompile(`^\s*=\s*"?(utf-?8|(us-)?ascii|iso[-_]?8859-\d+|latin-?1|(windows-?|cp)125\d|koi8-[ru])"?\s*(;|$)`)

// Hash returns the SHA-256 of data in hex, as questions and the journal give it.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
