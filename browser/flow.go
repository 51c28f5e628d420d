package browser

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"

	"gatehouse/browser/logins"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// maxFlowRounds bounds how many sites one action's input may reach, each with a question.
const maxFlowRounds = 5

// heldInput stops input on its way to a site that private data may not go to
// unasked. The person is asked outside the action, which then starts again: a
// point that was checked before the question may be another site's after it.
type heldInput struct {
	to *policies.URL
	// submits is the form that the input is expected to send, if any.
	submits *guard.Request
}

func (h *heldInput) Error() string {
	return "the input would reach too many sites; do one step at a time"
}

// webAddress returns the address of a frame's document or, if that is not on the
// web, of the frame that filled it. It is nil in a blank tab.
func (in *instance) webAddress(frame *tabs.Frame) *policies.URL {
	for ; frame != nil; frame = frame.Parent {
		document := frame.Document()
		for _, address := range []string{document.Origin, document.URL} {
			if url, err := policies.ParseURL(address); err == nil {
				return url
			}
		}
		// A blank pop-up belongs to its opener.
		if opener := in.tabs.Frame(cdp.FrameID(frame.Tab.Opener)); frame.Parent == nil && opener != nil {
			return in.webAddress(opener)
		}
	}
	return nil
}

// checkFlow returns a *heldInput if the agent's input may not reach a frame yet.
func (v *visit) checkFlow(frame *tabs.Frame) error {
	if to, held := v.recipient(frame); held {
		return &heldInput{to: to}
	}
	return nil
}

// recipient returns the site that gets a frame's input, and whether private data
// may not go there yet. Of several that might, one that is held comes first.
func (v *visit) recipient(frame *tabs.Frame) (to *policies.URL, held bool) {
	to = v.webAddress(frame)
	for _, site := range append(possibleMakers(frame), to) {
		if site != nil && !v.browser.config.Guard.Flows(v.ctx, site) {
			return site, true
		}
	}
	return to, false
}

// possibleMakers lists who could have written a document that has no origin:
// whoever had its frame before, and each frame around it.
func possibleMakers(frame *tabs.Frame) (sites []*policies.URL) {
	if _, err := policies.ParseURL(frame.Document().Origin); err == nil {
		return nil
	}
	for ; frame != nil; frame = frame.Parent {
		document := frame.Document()
		for _, address := range []string{document.Origin, document.URL, document.Former} {
			if url, err := policies.ParseURL(address); err == nil {
				sites = append(sites, url)
				break
			}
		}
	}
	return sites
}

// actWithLeave is act for input, which the person is asked about if it could take private data elsewhere.
func (v *visit) actWithLeave(ctx context.Context, args any, action func(context.Context) error) (err error) {
	for range maxFlowRounds {
		v.row.Targets, v.row.Input = nil, nil
		err = v.act(ctx, action)
		held, isHeld := errors.AsType[*heldInput](err)
		if !isHeld {
			break
		}
		use := &guard.Use{Tool: v.row.Tool, To: held.to, Subject: held.to.Origin(), Summary: "Give input to the page at " + held.to.Origin(), Detail: describeInput(args)}
		decision := policies.Decision{Verdict: policies.Allow, Rule: "browser"}
		if form := held.submits; form != nil && form.URL.Site() == held.to.Site() {
			if needed := v.browser.config.Guard.Preview(form); needed.Verdict == policies.Ask {
				use.Submits, decision = form, needed
				decision.Write = false // the write is the form's request, which has a row of its own
			}
		}
		if err := v.authorizeFlow(ctx, use, decision); err != nil {
			return err
		}
	}
	return err
}

// leaveToOpen asks before an address is given to the browser. Its request will
// not do for that: it lacks the fragment, and a service worker may keep it.
func (v *visit) leaveToOpen(ctx context.Context, address string) error {
	taskGuard := v.browser.config.Guard
	to, err := policies.ParseURL(address)
	if err != nil || taskGuard.Flows(ctx, to) {
		return nil //nolint:nilerr // about:blank leads nowhere
	}
	decision := taskGuard.Rules().Decide(policies.Request{Method: "GET", URL: to, Page: &policies.Page{Kind: policies.Navigation}})
	return v.authorizeFlow(ctx, &guard.Use{Tool: v.row.Tool, To: to, Navigates: address, Summary: "Open a page at " + to.Origin()}, decision)
}

func (v *visit) authorizeFlow(ctx context.Context, use *guard.Use, decision policies.Decision) error {
	use.Decision = decision
	permit, err := v.browser.config.Guard.Authorize(ctx, guard.Action{Use: use})
	if err == nil {
		permit.Finish(guard.Outcome{})
	}
	return err
}

// signInTo makes sites signed in, and so a private source.
func (in *instance) signInTo(source policies.Source) {
	source.Sites = slices.Sorted(slices.Values(source.Sites))
	for _, site := range source.Sites {
		in.boundary.SignIn(site)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(source.Sites) > 0 && !slices.ContainsFunc(in.sources, func(known policies.Source) bool { return covers(known, source.Sites) }) {
		in.sources = append(in.sources, source)
	}
}

func covers(source policies.Source, sites []string) bool {
	return !slices.ContainsFunc(sites, func(site string) bool { return !slices.Contains(source.Sites, site) })
}

// markSeen marks each private source that the browser has been to. It is for
// the moment before the agent is told anything.
func (v *visit) markSeen() error {
	taskGuard := v.browser.config.Guard
	v.mu.Lock()
	sources := slices.Clone(v.sources)
	v.mu.Unlock()
	visited := taskGuard.TakeSignedInVisits()
	for _, tab := range v.tabs.List() {
		for _, frame := range tab.Frames() {
			url := v.webAddress(frame)
			if url == nil {
				continue
			}
			visited = append(visited, url.Site())
			if source, private := taskGuard.Rules().SourceOf(policies.Request{URL: url}); private {
				sources = append(sources, source)
			}
		}
	}
	return taskGuard.Mark(slices.DeleteFunc(sources, func(source policies.Source) bool {
		return source.Sites != nil && !slices.ContainsFunc(visited, func(site string) bool { return slices.Contains(source.Sites, site) })
	})...)
}

// hideCookies keeps up with the cookies of the signed-in sites, which a page may show.
func (v *visit) hideCookies(ctx context.Context) {
	var sites []string
	v.mu.Lock()
	for _, source := range v.sources {
		sites = append(sites, source.Sites...)
	}
	v.mu.Unlock()
	if len(sites) > 0 {
		// It fails only with the browser or the call, and then the agent is shown nothing new.
		_ = logins.HideCookies(ctx, v.process.Conn, sites, v.browser.config.Secrets)
	}
}

// describeInput is what the person is shown of input: all of it, even what goes
// in a password field, since that is the agent's text and may hold anything.
func describeInput(args any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(args) // they were decoded from JSON
	return text.String()
}
