package drive

import (
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

// loading follows a tab's navigations. Each int is a reading of the Driver's clock, or 0.
type loading struct {
	promised   int                 // the page asked for a navigation or a tab, which has not begun
	popupLoads bool                // the last tab that it asked for has an address to load
	frames     map[cdp.FrameID]int // those that are loading
	awaited    cdp.LoaderID        // the main frame's navigation that has no document yet
	parsing    int                 // the main document has come, but not all of it
	arrived    int                 // the main document came
	dropped    int                 // a navigation came to nothing
	leaving    bool                // the page is being made ready to be left
	download   int
	status     int // of the main document
}

// drop notes that the main frame's navigation will bring no document.
func (l *loading) drop(now int) { l.awaited, l.dropped = "", now }

func (d *Driver) followLoading() {
	follow(d, page.FrameRequestedNavigation, func(s *state, _ chrome.Session, _ *page.EventFrameRequestedNavigation) {
		s.promised = d.clock
	})
	follow(d, page.WindowOpen, func(s *state, _ chrome.Session, e *page.EventWindowOpen) {
		s.promised, s.popupLoads = d.clock, e.URL != "" && e.URL != "about:blank"
	})
	follow(d, page.FrameStartedNavigating, func(s *state, _ chrome.Session, e *page.EventFrameStartedNavigating) {
		s.promised = 0
		if e.NavigationType == "sameDocument" || e.NavigationType == "historySameDocument" {
			return
		}
		if s.frames[e.FrameID] = d.clock; e.FrameID == s.tab.Main.ID {
			s.awaited = e.LoaderID
		}
	})
	follow(d, page.NavigatedWithinDocument, func(s *state, _ chrome.Session, _ *page.EventNavigatedWithinDocument) {
		s.promised = 0
	})
	follow(d, page.FrameNavigated, d.arrived)
	follow(d, page.DomContentEventFired, func(s *state, session chrome.Session, _ *page.EventDomContentEventFired) {
		if session == s.tab.Session {
			s.parsing = 0
		}
	})
	follow(d, page.FrameStoppedLoading, func(s *state, _ chrome.Session, e *page.EventFrameStoppedLoading) {
		if delete(s.frames, e.FrameID); e.FrameID == s.tab.Main.ID {
			s.awaited, s.parsing = "", 0
		}
	})
	follow(d, page.FrameDetached, func(s *state, _ chrome.Session, e *page.EventFrameDetached) {
		if e.Reason != page.FrameDetachedReasonSwap {
			delete(s.frames, e.FrameID)
		}
	})
	follow(d, inspector.TargetCrashed, func(s *state, session chrome.Session, _ *inspector.EventTargetCrashed) {
		if session == s.tab.Session {
			s.crashed, s.modals = true, modals{}
			if !s.leaving {
				s.died = d.clock
			}
		}
	})
	chrome.On(d.conn, browser.DownloadWillBegin, func(_ chrome.Session, e *browser.EventDownloadWillBegin) {
		if frame := d.frame(e.FrameID); frame != nil {
			d.change(func() {
				if s := d.states[frame.Tab]; s != nil {
					s.download = d.clock
				}
			})
		}
	})
}

func (d *Driver) arrived(s *state, _ chrome.Session, e *page.EventFrameNavigated) {
	if e.Frame.ID != s.tab.Main.ID {
		return
	}
	if s.awaited == e.Frame.LoaderID {
		s.awaited = ""
	}
	s.frames = map[cdp.FrameID]int{e.Frame.ID: d.clock}
	s.arrived, s.parsing, s.crashed, s.modals = d.clock, d.clock, false, modals{}
	s.console.newDocument()
	s.status = s.requests.newDocument(e.Frame.LoaderID)
}

// frame returns the frame with that ID, or nil. The lock must not be held.
func (d *Driver) frame(id cdp.FrameID) *tabs.Frame {
	d.mu.Lock()
	all := d.tabs
	d.mu.Unlock()
	if all == nil {
		return nil
	}
	return all.Frame(id)
}
