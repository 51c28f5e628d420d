package tabs

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
)

// Frame is a tab's main frame, or a frame within it.
type Frame struct {
	ID     cdp.FrameID
	Tab    *Tab
	Parent *Frame // nil for the main frame

	// The lock of the Tabs guards these.
	session  chrome.Session
	children []*Frame
	document Document
	world    string                     // the unique ID of Gatehouse's world in the document, once there is one
	worldID  runtime.ExecutionContextID // the same world, as the DOM commands name it
	owner    runtime.RemoteObjectID     // its element, once Owner has looked it up
	gone     bool
}

// Document is what a frame has loaded. The browser vouches for it, not the page.
type Document struct {
	// Number is never used again in this browser, by any frame.
	Number int
	URL    string
	// Origin is, for a blank document, that of its maker.
	Origin string
	// Former is the last web origin that the frame had before this document. It
	// may have written one that has no origin, such as that of a data: URL.
	Former string
}

func isWeb(origin string) bool {
	return strings.HasPrefix(origin, "https://") || strings.HasPrefix(origin, "http://")
}

// Frame returns the frame with that ID, or nil.
func (t *Tabs) Frame(id cdp.FrameID) *Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.frames[id]
}

// Document returns what the frame has loaded now.
func (f *Frame) Document() Document {
	f.Tab.tabs.mu.Lock()
	defer f.Tab.tabs.mu.Unlock()
	return f.document
}

// Session returns the session whose process the frame is in now.
func (f *Frame) Session() chrome.Session {
	f.Tab.tabs.mu.Lock()
	defer f.Tab.tabs.mu.Unlock()
	return f.session
}

// Children returns the frames directly within this one.
func (f *Frame) Children() []*Frame {
	f.Tab.tabs.mu.Lock()
	defer f.Tab.tabs.mu.Unlock()
	return slices.Clone(f.children)
}

// Frames returns all of the tab's frames, each before those within it.
func (tab *Tab) Frames() []*Frame {
	tab.tabs.mu.Lock()
	defer tab.tabs.mu.Unlock()
	frames := []*Frame{tab.Main}
	for i := 0; i < len(frames); i++ {
		frames = append(frames, frames[i].children...)
	}
	return frames
}

// frame returns the frame with that ID, which is made if it is new.
func (t *Tabs) frame(id cdp.FrameID, tab *Tab, parent *Frame) *Frame {
	frame := t.frames[id]
	if frame == nil {
		if parent == nil {
			parent = tab.Main
		}
		frame = &Frame{ID: id, Tab: tab, Parent: parent, document: t.newDocument("about:blank", "")}
		if t.frames[id] = frame; parent != nil {
			parent.children = append(parent.children, frame)
		}
	}
	return frame
}

func (t *Tabs) newDocument(url, origin string) Document {
	t.numbered++
	return Document{Number: t.numbered, URL: url, Origin: origin}
}

func (t *Tabs) drop(frame *Frame) {
	t.dropChildren(frame)
	frame.gone = true
	delete(t.frames, frame.ID)
	if parent := frame.Parent; parent != nil {
		parent.children = slices.DeleteFunc(parent.children, func(other *Frame) bool { return other == frame })
	}
}

func (t *Tabs) dropChildren(frame *Frame) {
	for _, child := range slices.Clone(frame.children) {
		t.drop(child)
	}
}

func (t *Tabs) frameAttached(session chrome.Session, event *page.EventFrameAttached) {
	if tab := t.sessions[session.ID]; tab != nil {
		t.frame(event.FrameID, tab, t.frames[event.ParentFrameID]).session = session
	}
}

func (t *Tabs) frameDetached(_ chrome.Session, event *page.EventFrameDetached) {
	// A frame that is swapped has only moved to another process.
	if frame := t.frames[event.FrameID]; frame != nil && event.Reason != page.FrameDetachedReasonSwap {
		t.drop(frame)
	}
}

func (t *Tabs) frameNavigated(session chrome.Session, event *page.EventFrameNavigated) {
	tab, loaded := t.sessions[session.ID], event.Frame
	if tab == nil {
		return
	}
	frame := t.frame(loaded.ID, tab, t.frames[loaded.ParentID])
	t.dropChildren(frame)
	delete(t.dead, session.ID)
	// A new window or frame keeps its world for a first document of the same origin.
	// In every other case Chrome says that the world has gone, unless the session has changed.
	if frame.session != session {
		frame.session, frame.world = session, ""
	}
	former := frame.document.Former
	if isWeb(frame.document.Origin) {
		former = frame.document.Origin
	}
	frame.document = t.newDocument(loaded.URL+loaded.URLFragment, loaded.SecurityOrigin)
	frame.document.Former = former
	if loaded.UnreachableURL != "" {
		frame.document.URL = loaded.UnreachableURL
	}
	if frame == tab.Main {
		tab.crashed = false
	}
}

func (t *Tabs) frameMoved(_ chrome.Session, event *page.EventNavigatedWithinDocument) {
	if frame := t.frames[event.FrameID]; frame != nil {
		frame.document.URL = event.URL
	}
}
