// Package question puts Gatehouse's questions to the person: a dialog made for each
// kind, and the live view of a tab that is handed over.
package question

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/ask"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// Windows keeps the dialog and the live view in step with the questions that wait.
type Windows struct {
	app    fyne.App
	queue  *ask.Queue
	notify func(*fyne.Notification)
	// These belong to whoever calls read.
	asking, handing *question

	// These belong to the UI thread.
	dialog *dialog
	live   *liveWindow // nil while no tab is handed over
}

// A scene is what should be on screen.
type scene struct {
	question *question
	handOver *question // shown beside the dialog, since the person's clicks in it may raise questions
	waiting  int       // in all
}

// NewWindows returns windows that stay hidden until Follow finds a question. It takes
// the app's hook for entering the foreground.
func NewWindows(app fyne.App, queue *ask.Queue, notify func(*fyne.Notification)) *Windows {
	w := &Windows{app: app, queue: queue, notify: notify, dialog: newDialog(app, queue.Answer, time.Now)}
	// Fyne tells this whenever a window of ours gets the focus, so the click that uncovers one approves nothing.
	app.Lifecycle().SetOnEnteredForeground(w.disturb)
	return w
}

func (w *Windows) disturb() {
	w.dialog.disturb()
	if w.live != nil {
		w.live.disturb()
	}
}

// Raise brings what waits to the front. It belongs to the UI thread.
func (w *Windows) Raise() {
	if w.live != nil {
		w.live.window.Show()
		w.live.window.RequestFocus()
	}
	if w.dialog.question != nil {
		w.dialog.window.Show()
		w.dialog.window.RequestFocus()
	}
	w.disturb()
}

// Follow shows each change until ctx ends, and is called off the UI thread. The clock
// runs only while a question is up.
func (w *Windows) Follow(ctx context.Context) {
	changed := make(chan struct{}, 1)
	defer w.queue.Watch(func(ask.Event) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	for {
		var tick <-chan time.Time
		if w.asking != nil || w.handing != nil {
			tick = time.After(100 * time.Millisecond)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
			onScreen(ctx, w.tick)
		case <-changed:
			next := w.read()
			onScreen(ctx, func() { w.show(next) })
		}
	}
}

// onScreen runs change on the UI thread, unless ctx has ended. It waits, which keeps a
// flood of changes from queuing up ahead of the person's click.
func onScreen(ctx context.Context, change func()) {
	shown := make(chan struct{})
	fyne.Do(func() {
		defer close(shown)
		if ctx.Err() == nil {
			change()
		}
	})
	select {
	case <-shown:
	case <-ctx.Done():
	}
}

// read looks at the queue, off the UI thread.
func (w *Windows) read() scene {
	waiting := w.queue.Waiting()
	var asked, handed []guard.Question
	for _, q := range waiting {
		if q.Human != nil && q.Human.View != nil {
			handed = append(handed, q)
		} else {
			asked = append(asked, q)
		}
	}
	w.asking, w.handing = oldest(asked, w.asking), oldest(handed, w.handing)
	return scene{w.asking, w.handing, len(waiting)}
}

// oldest returns the first of the questions, which is prepared unless it is the one shown.
func oldest(waiting []guard.Question, shown *question) *question {
	switch {
	case len(waiting) == 0:
		return nil
	case shown != nil && shown.asked.ID == waiting[0].ID:
		return shown
	}
	return prepare(waiting[0])
}

func (w *Windows) tick() {
	w.dialog.tick()
	if w.live != nil {
		w.live.tick()
	}
}

// Notifications may be drawn as markup and on a locked screen, so they quote nothing.
func (w *Windows) show(next scene) {
	if w.live != nil && w.live.question != next.handOver {
		w.live.close()
		w.live = nil
		w.dialog.disturb() // a second click on Done would fall through to the dialog
	}
	if w.live == nil && next.handOver != nil {
		w.notify(fyne.NewNotification(say.Text("An agent needs your hands"), say.Text("A page waits for you in Gatehouse's window.")))
		w.live = openLiveWindow(w.app, next.handOver, w.dialog.answer, w.dialog.now)
	}
	if w.live != nil {
		w.live.setMore(next.waiting - 1)
		if next.question != w.dialog.question {
			w.live.disturb() // a second click on the dialog would fall through to what it covered
		}
	}
	if next.question != nil && w.dialog.question == nil {
		w.notify(fyne.NewNotification(say.Text("Gatehouse has a question"), say.Text("Nothing happens until you answer.")))
	}
	w.dialog.show(next.question, next.waiting-1)
}
