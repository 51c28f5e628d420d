package boundary

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// newsWait bounds the wait for an event of a page's process that the browser's own has overtaken.
const newsWait = 2 * time.Second

// sender is where a request comes from. Whatever is unknown stays empty, which never allows more.
type sender struct {
	frame        *tabs.Frame // nil for a shared or service worker
	origin, page string
}

func siteOf(url string) string {
	u, err := policies.ParseURL(url)
	if err != nil {
		return ""
	}
	return u.Site()
}

func webOrigin(url string) string {
	u, err := policies.ParseURL(url)
	if err != nil {
		return ""
	}
	return u.Origin()
}

// originOf is the origin of a frame's document. One that has none counts as its parent.
func originOf(frame *tabs.Frame) string {
	for ; frame != nil; frame = frame.Parent {
		if origin := ownOrigin(frame.Document()); origin != "" {
			return origin
		}
	}
	return ""
}

func ownOrigin(document tabs.Document) string {
	return cmp.Or(webOrigin(document.URL), webOrigin(document.Origin))
}

// findSender works out who sent a request. No page can forge the two headers that it reads.
func (b *Boundary) findSender(ctx context.Context, id cdp.FrameID, header http.Header, document bool) sender {
	ctx, cancel := context.WithTimeout(ctx, newsWait)
	defer cancel()
	all := b.config.Tabs
	if document {
		_ = all.Await(ctx, func() bool { return all.Frame(id) != nil }) // an unknown frame counts as a whole tab
	}
	s := sender{frame: all.Frame(id)}
	if s.frame != nil {
		if coming := b.routes.heading(id); !document && coming != "" && coming == webOrigin(header.Get("Referer")) {
			_ = all.Await(ctx, func() bool { return originOf(s.frame) == coming })
		}
		s.origin, s.page = originOf(s.frame), s.frame.Document().URL
	} else if id != "" && !document {
		if worker, err := chrome.Call(ctx, b.config.Conn.Browser(), target.GetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(id)}); err == nil {
			s.origin, s.page = webOrigin(worker.TargetInfo.URL), worker.TargetInfo.URL
		}
	}
	// A request may outlive its document, or be aimed at another's frame.
	if stated := webOrigin(header.Get("Origin")); stated != "" && stated != s.origin {
		s.origin, s.page = stated, stated
	}
	if s.origin == "" {
		s.origin = webOrigin(header.Get("Referer"))
		s.page = s.origin
	}
	return s
}

// framedByAnother reports whether the sender is within a frame that is not of the site.
func (s sender) framedByAnother(site string) bool {
	for frame := s.frame; frame != nil; frame = frame.Parent {
		document := frame.Document()
		if siteOf(cmp.Or(ownOrigin(document), document.Former, originOf(frame))) != site {
			return true
		}
	}
	return false
}

// moment is what was going on when a request arrived.
type moment struct {
	steps    []*Step
	handOver *HandOver
}

// now returns the present moment. The caller holds the lock.
func (b *Boundary) now() moment { return moment{slices.Clone(b.steps), b.handOver} }

// comesFrom reports whether a request belongs to a tab. A worker's belongs to each tab that shows its site.
func (b *Boundary) comesFrom(s sender, tab *tabs.Tab) bool {
	switch {
	case tab == nil:
		return true
	case s.frame != nil:
		return b.within(s.frame.Tab, tab)
	}
	return s.origin != "" && slices.Contains(b.sitesIn(tab), siteOf(s.origin))
}

// authorize adds the browser's state to a request's facts, and puts it to the guard.
func (b *Boundary) authorize(ctx context.Context, at moment, from sender, request *guard.Request) (*guard.Permit, error) {
	page, site := request.Page, request.URL.Site()
	facts := &page.Facts
	action, caller := guard.Action{Request: request, Group: &b.outside}, b.life
	if h := at.handOver; h != nil && h.covers(from) {
		facts.HandOver, caller = true, h.ctx
	} else {
		for _, step := range at.steps {
			if b.comesFrom(from, step.action.Tab) {
				facts.During, facts.Ask, action.Group, caller = true, step.action.Ask, &step.group, step.ctx
				page.Own = step.action.Acts || facts.Kind == policies.Navigation
			}
		}
	}
	var tab *tabs.Tab
	if from.frame != nil {
		tab = from.frame.Tab
	}
	facts.Origin, facts.Foreign = from.origin, facts.Foreign || from.framedByAnother(site)

	b.mu.Lock()
	facts.SignedIn, facts.Acted, facts.Evaluated = b.signedIn[site], b.acted[site], b.evaluated
	facts.Entered = facts.HandOver && b.hasEntered(tab, siteOf(from.origin))
	// The person may have to sign in elsewhere, on pages that need all their parts.
	facts.Summoned = facts.Summoned && (!facts.HandOver || b.summons.mayShowText(from))
	if page.Opaque {
		page.Files = b.filesOf(tab)
	}
	b.mu.Unlock()
	page.Own = page.Own || facts.Evaluated
	// The person may have typed a password into a field of any name.
	page.Secret = page.Secret || facts.HandOver

	// Only a wait for the person ends with its call. A page goes on loading when that has returned.
	asking, cancel := context.WithCancelCause(onBehalf{ctx, caller})
	defer cancel(nil)
	release := func() bool { return false }
	defer func() { release() }()
	permit, err := b.config.Guard.Authorize(guard.OnWait(asking, func() {
		release()
		release = context.AfterFunc(caller, func() { cancel(context.Cause(caller)) })
		if caller.Err() != nil {
			cancel(context.Cause(caller))
		}
	}), action)
	if err == nil && facts.HandOver && (facts.Kind == policies.Navigation || facts.Kind == policies.Form) && from.isTab() {
		b.mu.Lock()
		at.handOver.visit(site)
		b.mu.Unlock()
	}
	return permit, err
}

// onBehalf is a request's context, which also has the values of the call that caused it.
type onBehalf struct {
	context.Context
	caller context.Context
}

func (c onBehalf) Value(key any) any {
	if value := c.Context.Value(key); value != nil {
		return value
	}
	return c.caller.Value(key)
}

// isTab reports whether the sender is a tab's main frame.
func (s sender) isTab() bool { return s.frame != nil && s.frame.Parent == nil }

// filesOf lists the files that a tab's pages were given, or with nil those of all tabs. The caller holds the lock.
func (b *Boundary) filesOf(tab *tabs.Tab) (files []guard.ShownFile) {
	for given, list := range b.uploads {
		if tab == nil || b.within(tab, given) {
			files = append(files, list...)
		}
	}
	return files
}
