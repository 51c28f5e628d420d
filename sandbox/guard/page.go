package guard

import (
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// maxPageRefusals bounds the rows that pages can add to the journal by being refused.
const maxPageRefusals = 200

// Page is what a browser knows of its request.
type Page struct {
	Facts policies.Page
	// Own is set if the request is the agent's own: a navigation that it asked
	// for, what its input caused, and everything after it has run a script.
	Own bool
	// MovesTab is set if a whole tab would leave its page, by a link or a form.
	MovesTab bool
	// Opaque is set if the body has a part that the browser does not show, such
	// as a file. Files are those that the page was given, and so may be in it.
	Opaque bool
	Files  []ShownFile
	// Secret is set if the body holds a password or a code.
	Secret bool
	Shown  ShownPage
}

// ShownPage is what a question shows in place of the request's own text, with
// the values of password fields masked.
type ShownPage struct {
	From, URL, Body string
	Headers         map[string]string
	Fields          []Field
}

// PageRefusal is Authorize's error for a browser's request, which also gives the decision.
type PageRefusal struct {
	Decision policies.Decision
	Err      *fault.Error
}

func (r *PageRefusal) Error() string { return r.Err.Error() }
func (r *PageRefusal) Unwrap() error { return r.Err }

func (p *Permit) page() *Page {
	if p.action.Request == nil {
		return nil
	}
	return p.action.Request.Page
}

func (r *Request) opaque() bool { return r.Page != nil && r.Page.Opaque }

// pagesDoing reports whether a refusal would be of something that a page does by
// itself, without end, and so is not the task's to pay for.
func (p *Permit) pagesDoing() bool {
	page := p.page()
	return page != nil && (!page.Own || p.decision.Quiet)
}

// grantedToPage reports whether a yes "for this task" covers a page's request
// that is denied only to spare the person a question.
func (g *Guard) grantedToPage(p *Permit) bool {
	if p.decision.Row != policies.RowOther || p.rules.Policy.Network.Unlisted != policies.Ask {
		return false
	}
	g.mu.Lock()
	none := len(g.grants) == 0
	g.mu.Unlock()
	if none {
		return false
	}
	wider := p.grant()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.grants[wider] {
		p.decision.Verdict, p.decision.Quiet, p.approval = policies.Ask, false, ForTask
	}
	return g.grants[wider]
}

type pageRefusal struct {
	method, origin, rule string
	row                  policies.Row
	code                 fault.Code
}

// firstOfItsKind reports whether a page's refusal is worth a row.
func (g *Guard) firstOfItsKind(p *Permit, refusal *fault.Error) bool {
	r := p.action.Request
	kind := pageRefusal{plain.Clip(r.Method, 40), r.URL.Origin(), p.decision.Rule, p.decision.Row, refusal.Code}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pageRefusals[kind] || len(g.pageRefusals) >= maxPageRefusals {
		return false
	}
	g.pageRefusals[kind] = true
	return true
}

// bodyHash is empty where a hash would let a password be guessed, or would not be of all that is sent.
func (p *Permit) bodyHash() string {
	r := p.action.Request
	if page := r.Page; page != nil && (page.Secret || page.Opaque || p.guard.Mask(string(r.Body)) != string(r.Body)) {
		return ""
	}
	return Hash(r.Body)
}

func (page *Page) show(shown *ShownRequest, mask func(string) string) {
	shown.Page, shown.URL, shown.Headers = mask(page.Shown.From), mask(page.Shown.URL), map[string]string{}
	if !shown.BodyBinary {
		shown.Body = mask(page.Shown.Body)
	}
	for name, value := range page.Shown.Headers {
		shown.Headers[mask(name)] = mask(value)
	}
	for _, field := range page.Shown.Fields {
		shown.Fields = append(shown.Fields, Field{mask(field.Name), mask(field.Value)})
	}
}
