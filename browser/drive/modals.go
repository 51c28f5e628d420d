package drive

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

// mostDialogs is how many dialogs a document may raise with no input between them.
const mostDialogs = 10

// Dialog is a JavaScript dialog that waits for an answer.
type Dialog struct {
	Tab     *tabs.Tab
	Frame   *tabs.Frame // that raised it
	Type    string      // alert, confirm, prompt or beforeunload
	Message string

	suggested string
	opened    int
}

func (d *Dialog) String() string { return fmt.Sprintf("%q dialog with message %q", d.Type, d.Message) }

// Chooser is a file chooser that waits for files.
type Chooser struct {
	Frame    *tabs.Frame
	Multiple bool

	input  cdp.BackendNodeID
	opened int
}

// modals is what waits for the agent in a tab's document.
type modals struct {
	dialog    *Dialog
	chooser   *Chooser
	inARow    int         // dialogs since the last input
	dismissed int         // when one was last dismissed unasked
	touched   *tabs.Frame // the frame that got the last input
}

func (m *modals) muted() bool { return m.inARow >= mostDialogs }

func (d *Driver) followModals() {
	followInFrame(d, page.JavascriptDialogOpening, func(e *page.EventJavascriptDialogOpening) cdp.FrameID { return e.FrameID }, d.dialogOpened)
	follow(d, page.JavascriptDialogClosed, func(s *state, _ chrome.Session, _ *page.EventJavascriptDialogClosed) { s.dialog = nil })
	followInFrame(d, page.FileChooserOpened, func(e *page.EventFileChooserOpened) cdp.FrameID { return e.FrameID },
		func(s *state, frame *tabs.Frame, e *page.EventFileChooserOpened) {
			if e.BackendNodeID != 0 && frame != nil {
				s.chooser = &Chooser{Frame: frame, Multiple: e.Mode == "selectMultiple", input: e.BackendNodeID, opened: d.clock}
			}
		})
}

// followInFrame is follow for an event that names a frame, which is nil if it has gone.
func followInFrame[E any](d *Driver, event cdp.Event[E], id func(*E) cdp.FrameID, handle func(*state, *tabs.Frame, *E)) {
	chrome.On(d.conn, event, func(session chrome.Session, e *E) {
		frame := d.frame(id(e))
		d.change(func() {
			if s := d.sessions[session.ID]; s != nil {
				handle(s, frame, e)
			}
		})
	})
}

func (d *Driver) dialogOpened(s *state, frame *tabs.Frame, e *page.EventJavascriptDialogOpening) {
	if frame == nil {
		frame = s.tab.Main
	}
	s.dialog = &Dialog{
		Tab: s.tab, Frame: frame, Type: string(e.Type), Message: d.clip(e.Message, 1000),
		suggested: e.DefaultPrompt[:min(len(e.DefaultPrompt), mostText)], opened: d.clock,
	}
	if s.muted() && e.Type != "beforeunload" {
		d.dismiss(s)
	}
}

// dismiss says no to a tab's dialog. If the tab is muted it also ends the script
// that raised it, which would only raise another.
func (d *Driver) dismiss(s *state) {
	if s.muted() {
		for id, owner := range d.sessions {
			if owner == s {
				chrome.Send(d.conn.Session(id), runtime.TerminateExecution, cdp.Empty{})
			}
		}
	}
	s.dialog, s.dismissed = nil, d.clock
	chrome.Send(s.tab.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
}

// dialogOver returns the tab's own dialog, or else one in a tab of its family, which may halt it just the same.
func (d *Driver) dialogOver(s *state) *Dialog {
	if s.dialog != nil && !s.closed {
		return s.dialog
	}
	var oldest *Dialog
	for _, other := range d.states {
		if other.family == s.family && other.dialog != nil && (oldest == nil || other.dialog.opened < oldest.opened) {
			oldest = other.dialog
		}
	}
	return oldest
}

// Dialog returns the dialog that halts a tab, or nil. It may be in the tab's pop-up or opener.
func (d *Driver) Dialog(tab *tabs.Tab) *Dialog { return with(d, tab, d.dialogOver) }

// HandleDialog answers the dialog that halts a tab. A prompt accepted with no text gets what it suggested.
func (d *Driver) HandleDialog(ctx context.Context, tab *tabs.Tab, accept bool, promptText string) error {
	dialog := d.Dialog(tab)
	if dialog == nil {
		return fault.New(fault.NotFound, "No dialog is open. For one that is part of the page, use browser_click.")
	}
	if promptText == "" {
		promptText = dialog.suggested
	}
	d.update(dialog.Tab, func(s *state) {
		s.inARow++
		// What the dialog held up is now this action's to wait for.
		d.clock++
		for id := range s.frames {
			s.frames[id] = d.clock
		}
		if s.parsing != 0 {
			s.parsing = d.clock
		}
		if dialog.Type == "beforeunload" && !accept {
			s.awaited = ""
			delete(s.frames, s.tab.Main.ID)
		} else if dialog.Type == "beforeunload" {
			s.promised = d.clock
		}
	})
	_, err := chrome.Call(ctx, dialog.Tab.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: promptText})
	d.update(dialog.Tab, func(s *state) {
		if s.dialog == dialog {
			s.dialog = nil
		}
	})
	return err
}

// Chooser returns the tab's open file chooser, or nil. Other input closes it.
func (d *Driver) Chooser(tab *tabs.Tab) *Chooser {
	return with(d, tab, func(s *state) *Chooser { return s.chooser })
}

// SetFiles gives files to a chooser, if that is still the open one. With none, it cancels it.
func (d *Driver) SetFiles(ctx context.Context, chooser *Chooser, paths []string) error {
	if chooser == nil || d.Chooser(chooser.Frame.Tab) != chooser {
		return fault.New(fault.NotFound, "No file chooser is open. Click the page's file field or upload button first.")
	}
	if len(paths) > 1 && !chooser.Multiple {
		return fault.New(fault.Invalid, "This file chooser takes one file, not %d. It is still open.", len(paths))
	}
	frame := chooser.Frame
	if err := d.usable(frame.Tab); err != nil {
		return err
	}
	if err := d.admit(frame); err != nil {
		return err
	}
	input, err := frame.Adopt(ctx, chooser.input)
	if err != nil {
		return fault.New(fault.NotFound, "The file field is no longer in the page. Take a new snapshot, and click it again.")
	}
	if len(paths) == 0 {
		return frame.Call(ctx, nil, `(input) => { input.dispatchEvent(new Event("cancel", {bubbles: true})) }`, input)
	}
	_, err = chrome.Call(ctx, frame.Session(), dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, ObjectID: input})
	return err
}
