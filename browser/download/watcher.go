// Package download takes in what a browser downloads, and hands it to the
// task's files to be checked.
//
// Call Watch once, before any page loads. After each action that may have
// started a download call Settle, and add the Text of each result of Take to
// every tool's result. Call Close when the browser ends, and before the Space closes.
package download

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"

	"gatehouse/browser/chrome"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
)

const (
	// MaxAtOnce is how many downloads may be in transfer together.
	MaxAtOnce = 10
	// MaxUntaken is how many downloads pages may start between two calls of Take.
	MaxUntaken = 25
	// SettleTime is the longest that Settle waits.
	SettleTime = 15 * time.Second
)

// Watcher follows one browser's downloads. It is safe for concurrent use.
type Watcher struct {
	conn  *chrome.Conn
	space *files.Space
	dir   string // where Chrome writes
	open  context.Context
	close context.CancelCauseFunc
	ended sync.WaitGroup

	mu        sync.Mutex
	transfers []*transfer // those whose end has not been taken
	excess    int         // downloads past MaxUntaken since the last Take
}

// Watch makes the browser save its downloads, blob: and data: ones too, where
// the agent cannot see them until they have passed. ctx bounds only this call.
func Watch(ctx context.Context, conn *chrome.Conn, space *files.Space) (*Watcher, error) {
	dir, err := space.Private()
	if err != nil {
		return nil, err
	}
	w := &Watcher{conn: conn, space: space, dir: dir}
	w.open, w.close = context.WithCancelCause(context.Background())
	chrome.On(conn, browser.DownloadWillBegin, w.begin)
	chrome.On(conn, browser.DownloadProgress, w.progress)
	if _, err := chrome.Call(ctx, conn.Browser(), browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: dir, EventsEnabled: new(true),
	}); err != nil {
		w.Close()
		return nil, fmt.Errorf("set up downloads: %w", err)
	}
	return w, nil
}

func (w *Watcher) begin(_ chrome.Session, event *browser.EventDownloadWillBegin) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.find(event.GUID) != nil { // Chrome announces a download again when it resumes it
		return
	}
	if w.open.Err() != nil || len(w.transfers) >= MaxUntaken {
		w.excess++
		w.cancel(event.GUID)
		return
	}
	arriving := 0
	for _, t := range w.transfers {
		if t.state == browser.DownloadProgressStateInProgress && t.result == nil {
			arriving++
		}
	}
	t := newTransfer(w, event.GUID)
	var err error
	if t.download, err = w.space.Expect(event.SuggestedFilename, event.URL); err == nil && arriving >= MaxAtOnce {
		err = tooMany(fmt.Sprintf("%d downloads are under way already. Wait for them, then start it again", MaxAtOnce))
		t.download.Abandon(err)
	}
	w.transfers = append(w.transfers, t)
	if err != nil {
		w.cancel(t.guid)
		t.conclude(files.File{}, err)
		return
	}
	w.ended.Go(t.run)
}

func (w *Watcher) progress(_ chrome.Session, event *browser.EventDownloadProgress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.find(event.GUID)
	switch {
	case t != nil && t.result == nil:
		t.update(event)
	case event.State == browser.DownloadProgressStateInProgress:
		w.cancel(event.GUID)
	default: // a small file can be whole before its refusal reaches Chrome
		w.remove(event.GUID)
	}
}

func (w *Watcher) find(guid string) *transfer {
	if i := slices.IndexFunc(w.transfers, func(t *transfer) bool { return t.guid == guid }); i >= 0 {
		return w.transfers[i]
	}
	return nil
}

func (w *Watcher) cancel(guid string) {
	chrome.Send(w.conn.Browser(), browser.CancelDownload, browser.CancelDownloadParams{GUID: guid})
}

// paths returns where Chrome keeps a download while it arrives, and once it is whole.
func (w *Watcher) paths(guid string) (partial, whole string) {
	whole = filepath.Join(w.dir, filepath.Base(guid))
	return whole + ".crdownload", whole
}

func (w *Watcher) remove(guid string) {
	partial, whole := w.paths(guid)
	os.Remove(partial)
	os.Remove(whole)
}

// Settle waits until the downloads under way have ended, for at most SettleTime.
// It passes over those that an earlier Settle gave up on, so that a long one
// does not slow every action.
func (w *Watcher) Settle(ctx context.Context) {
	w.mu.Lock()
	var awaited []*transfer
	for _, t := range w.transfers {
		if t.result == nil && !t.awaited {
			t.awaited, awaited = true, append(awaited, t)
		}
	}
	w.mu.Unlock()
	if len(awaited) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, SettleTime)
	defer cancel()
	for _, t := range awaited {
		select {
		case <-t.done:
		case <-ctx.Done():
		}
	}
}

// Take returns the downloads that have ended since the last call, and those still under way.
func (w *Watcher) Take() (results []Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.transfers {
		if t.result != nil {
			results = append(results, *t.result)
		} else {
			results = append(results, Result{Name: t.download.Name(), Running: true, File: files.File{Size: t.received}})
		}
	}
	w.transfers = slices.DeleteFunc(w.transfers, func(t *transfer) bool { return t.result != nil })
	if w.excess > 0 {
		results = append(results, w.recordExcess())
	}
	return results
}

// recordExcess gives a flood one line and one row in the journal. The caller holds the lock.
func (w *Watcher) recordExcess() Result {
	err := tooMany(fmt.Sprintf("pages may start %d downloads in one step. Start the rest a few at a time", MaxUntaken))
	download, refused := w.space.Expect(fmt.Sprintf("%d more", w.excess), "")
	if refused == nil {
		download.Abandon(err)
	}
	w.excess = 0
	return resultOf(download.Name(), files.File{}, err)
}

func tooMany(advice string) error {
	const rule = "the limit on downloads"
	return &files.Refusal{Rule: rule, Fault: fault.New(fault.Limit, "the download was refused by %s: %s", rule, advice)}
}

// Close cancels the downloads under way, and deletes what has come of them. Take still reports them.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.close(fault.New(fault.Stopped, "the browser was closed before the download had ended"))
	w.mu.Unlock()
	w.ended.Wait()
	_ = os.RemoveAll(w.dir) // failing that, it goes with the task's staging
}
