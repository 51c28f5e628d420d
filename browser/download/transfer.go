package download

import (
	"context"
	"os"
	"time"

	"github.com/chromedp/cdproto/browser"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
)

// lookEvery is how often a file's size is read. Chrome reports it only twice a
// second, in which a fast server sends hundreds of megabytes.
const lookEvery = 5 * time.Millisecond

// transfer is one download, from Chrome's first word of it to its result.
type transfer struct {
	watcher  *Watcher
	guid     string
	download *files.Download
	changed  chan struct{}
	done     chan struct{}

	// The watcher's lock guards the rest.
	state              browser.DownloadProgressState
	received, declared int64
	awaited            bool
	result             *Result
}

func newTransfer(w *Watcher, guid string) *transfer {
	return &transfer{
		watcher: w, guid: guid, state: browser.DownloadProgressStateInProgress,
		changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
}

// update notes what Chrome reports. The caller holds the lock.
func (t *transfer) update(event *browser.EventDownloadProgress) {
	const most = 1 << 62 // a server may declare more than converts to an int64
	t.state, t.received, t.declared = event.State, int64(event.ReceivedBytes), int64(min(event.TotalBytes, most))
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// conclude sets the result. The caller holds the lock.
func (t *transfer) conclude(file files.File, err error) {
	t.result = new(resultOf(t.download.Name(), file, err))
	close(t.done)
}

func (t *transfer) run() {
	w := t.watcher
	var file files.File
	err := t.follow(w.open)
	if err == nil {
		_, whole := w.paths(t.guid)
		err = t.download.Adopt(whole)
	}
	if err == nil {
		file, err = t.download.Finish(w.open)
	} else {
		t.download.Abandon(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remove(t.guid)
	t.conclude(file, err)
}

// follow returns nil when the file is whole, and otherwise cuts it off.
func (t *transfer) follow(ctx context.Context) (err error) {
	ctx, withdraw := context.WithCancel(ctx)
	// Chrome cannot be paused, so the size is watched on while the person is asked about limits.disk.
	var growing chan error
	var size, charged int64
	defer func() {
		if err != nil {
			t.watcher.cancel(t.guid)
		}
		if withdraw(); growing != nil {
			<-growing // the transfer has failed already
		}
		if err != nil {
			t.download.Reached(size)
		}
	}()
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		var written int64
		var state browser.DownloadProgressState
		state, written, size = t.look()
		if err := t.check(state, size, growing != nil, written-charged); err != nil {
			return err
		}
		if growing == nil && state == browser.DownloadProgressStateCompleted {
			return nil
		}
		if growing == nil && size > charged {
			growing, charged = make(chan error, 1), size
			go func(result chan<- error, size int64) { result <- t.download.Grow(ctx, size) }(growing, size)
		}
		select {
		case err := <-growing:
			if growing = nil; err != nil {
				return err
			}
		case <-t.changed:
		case <-ticker.C:
		case <-ctx.Done():
			return fault.Interrupted(ctx)
		}
	}
}

// look returns the state, how much has been written, and how large the file is known to get.
func (t *transfer) look() (state browser.DownloadProgressState, written, size int64) {
	partial, _ := t.watcher.paths(t.guid)
	info, err := os.Stat(partial)
	t.watcher.mu.Lock()
	defer t.watcher.mu.Unlock()
	if err == nil {
		t.received = max(t.received, info.Size())
	}
	return t.state, t.received, max(t.received, t.declared)
}

// check says why the transfer cannot go on. ahead is how far it is past what limits.disk was asked for.
func (t *transfer) check(state browser.DownloadProgressState, size int64, asking bool, ahead int64) error {
	if err := t.download.CheckSize(size); err != nil {
		return err
	}
	if asking && ahead > t.download.DiskLimit() {
		return &files.Refusal{Rule: "limits.disk", Fault: fault.AtLimit("limits.disk",
			"the download was refused by limits.disk: it ran far past that limit before the person could raise it. Ask them to raise it in the policy")}
	}
	switch state {
	case browser.DownloadProgressStateCompleted:
		return nil
	case browser.DownloadProgressStateCanceled:
		return fault.New(fault.Network, "the download broke off before its end; try it again")
	}
	select {
	case <-t.watcher.conn.Gone():
		return fault.New(fault.Network, "the browser ended before the download did; try it again")
	default:
		return nil
	}
}
