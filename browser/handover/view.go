package handover

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

const (
	maxPicture = 2560 // pixels, either way
	retryAfter = 50 * time.Millisecond
)

var errClosed = errors.New("the hand-over has ended")

// view implements guard.View for one hand-over.
type view struct {
	all     *tabs.Tabs
	secrets *secrets.Set
	handed  *tabs.Tab
	earlier []*tabs.Tab // those that were open before

	changed, queued chan struct{} // each holds at most one signal
	closed          chan struct{}

	mu      sync.Mutex
	dead    bool
	watched bool // a window has asked for pictures
	starts  int  // how often Chrome has been
	// tab is the one that is shown, and origin is that of its page. A picture is of that origin.
	tab         *tabs.Tab
	origin      string
	picture     *page.EventScreencastFrame
	unread      []int64 // pictures that Chrome waits to hear of before it sends more
	frameOrigin string
	dialogs     map[*tabs.Tab]*guard.Prompt
	list        *list
	inputs      []sent
}

// list is the open list of a select.
type list struct {
	guard.Prompt
	frame *tabs.Frame
}

func newView(all *tabs.Tabs, hidden *secrets.Set, tab *tabs.Tab) *view {
	return &view{
		all: all, secrets: hidden, handed: tab, earlier: all.List(), tab: tab, origin: originOf(tab.Main.Document()),
		changed: make(chan struct{}, 1), queued: make(chan struct{}, 1), closed: make(chan struct{}),
		dialogs: map[*tabs.Tab]*guard.Prompt{},
	}
}

// originOf returns a document's origin, or "" for one that has none.
func originOf(document tabs.Document) string {
	if strings.HasPrefix(document.Origin, "http") {
		return document.Origin
	}
	return ""
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Next implements guard.View.
func (v *view) Next(ctx context.Context) (guard.Scene, error) {
	v.update(func() {
		if !v.watched {
			v.watched = true
			v.startPictures()
			signal(v.changed)
		}
	})
	select {
	case <-v.changed:
	case <-v.closed:
	case <-ctx.Done():
		return guard.Scene{}, context.Cause(ctx)
	}
	scene, err := guard.Scene{}, errClosed
	v.update(func() {
		scene, err = guard.Scene{Origin: v.origin, FrameOrigin: v.frameOrigin, PopUp: v.tab != v.handed, Prompt: v.dialogs[v.tab]}, nil
		if v.picture != nil {
			scene.JPEG, scene.Width, scene.Height = v.picture.Data, v.picture.Metadata.DeviceWidth, v.picture.Metadata.DeviceHeight
		}
		if scene.Prompt == nil && v.list != nil {
			scene.Prompt = &v.list.Prompt
		}
		v.askForMore()
	})
	return scene, err
}

// update runs change under the lock, with the tab and origin up to date, unless the view is dead.
func (v *view) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.dead {
		v.turnToFront()
		change()
	}
}

// turnToFront follows a pop-up, its closing, or a change of origin.
func (v *view) turnToFront() {
	family := []*tabs.Tab{v.handed}
	for _, tab := range v.all.List() {
		if !slices.Contains(v.earlier, tab) && slices.ContainsFunc(v.seen(family), func(opener *tabs.Tab) bool { return opener.ID == tab.Opener }) {
			family = append(family, tab)
		}
	}
	front := family[len(family)-1]
	origin := originOf(front.Main.Document())
	if front == v.tab && origin == v.origin {
		return
	}
	v.stopPictures()
	v.tab, v.origin, v.picture, v.frameOrigin, v.list = front, origin, nil, "", nil
	v.startPictures()
	signal(v.changed)
}

// seen adds the tab on show, since a pop-up may open another and close at once.
func (v *view) seen(family []*tabs.Tab) []*tabs.Tab { return append(slices.Clip(family), v.tab) }

func (v *view) startPictures() {
	if !v.watched {
		return
	}
	v.starts++
	start := v.starts
	chrome.Send(v.tab.Session, page.BringToFront, cdp.Empty{})
	started := chrome.Send(v.tab.Session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(85)), MaxWidth: maxPicture, MaxHeight: maxPicture, SendLastFrame: new(true),
	})
	go func() {
		// Chrome refuses while a tab changes its process, and has no event for when that is over.
		if _, err := started(context.Background()); err == nil || errors.Is(err, chrome.ErrGone) {
			return
		}
		time.Sleep(retryAfter)
		v.update(func() {
			if v.starts == start && !v.tab.Closed() {
				v.stopPictures()
				v.startPictures()
			}
		})
	}()
}

func (v *view) stopPictures() {
	if v.watched {
		v.askForMore()
		chrome.Send(v.tab.Session, page.StopScreencast, cdp.Empty{})
	}
}

func (v *view) askForMore() {
	for _, number := range v.unread {
		chrome.Send(v.tab.Session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: number})
	}
	v.unread = nil
}

func (v *view) pictureCame(session chrome.Session, event *page.EventScreencastFrame) {
	if session == v.tab.Session && event.Metadata != nil {
		v.picture, v.unread = event, append(v.unread, event.SessionID)
		signal(v.changed)
	}
}

func (v *view) dialogOpened(session chrome.Session, event *page.EventJavascriptDialogOpening) {
	prompt := &guard.Prompt{Text: plain.Clip(event.Message, 2000), WantsText: event.Type == page.DialogTypePrompt}
	if event.Type == page.DialogTypeBeforeunload {
		prompt.Text = "Leave this page?"
	}
	v.dialogs[v.all.Of(session)] = prompt
	signal(v.changed)
}

func (v *view) dialogClosed(session chrome.Session, _ *page.EventJavascriptDialogClosed) {
	delete(v.dialogs, v.all.Of(session))
	signal(v.changed)
}

// follow notices the changes that bring no picture, until ctx or the browser ends.
func (v *view) follow(ctx context.Context) error {
	return v.all.Await(ctx, func() bool {
		v.update(func() {})
		return false
	})
}

// close kills the view. What the person has already sent is still delivered.
func (v *view) close() {
	v.update(func() {
		v.stopPictures()
		// A dialog that stayed open would keep the page from saying what its fields hold.
		for tab := range v.dialogs {
			if tab != nil {
				chrome.Send(tab.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
			}
		}
		v.dead, v.picture = true, nil
		close(v.closed)
	})
}
