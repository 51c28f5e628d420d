package browser

import (
	"bytes"
	"context"
	"image/jpeg"
	"time"

	"gatehouse/browser/sight"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// A watcher rests for watchRest after each picture, or for watchShare times
// as long as the picture took, so that the browser stays the agent's.
const (
	watchRest     = 500 * time.Millisecond
	watchShare    = 4
	watchPatience = 5 * time.Second
)

// IsOpen reports whether Chrome is running.
func (b *Browser) IsOpen() bool { return b.current() != nil }

// Watch returns a view of the agent's tab that takes no input. Its pictures are
// screenshots, with every secret covered. Covering changes the page for a
// moment, so they are taken between calls, and never during a hand-over.
func (b *Browser) Watch() guard.View { return &watcher{browser: b} }

type watcher struct {
	browser *Browser
	rest    time.Duration
	last    guard.Scene
}

// Send drops the input.
func (*watcher) Send(guard.Input) {}

// Next waits for a picture that differs from the last, and fails once the task has ended.
func (w *watcher) Next(caller context.Context) (guard.Scene, error) {
	b := w.browser
	ctx, cancel := context.WithCancel(b.config.Context)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	for ctx.Err() == nil {
		select {
		case <-time.After(w.rest):
		case <-ctx.Done():
			continue
		}
		select {
		case b.turn <- struct{}{}:
		case <-ctx.Done():
			continue
		}
		began := time.Now()
		scene, ok := b.scene(ctx)
		b.endTurn()
		w.rest = max(watchRest, watchShare*time.Since(began))
		if ok && (scene.Origin != w.last.Origin || !bytes.Equal(scene.JPEG, w.last.JPEG)) {
			w.last = scene
			return scene, nil
		}
	}
	return guard.Scene{}, fault.Interrupted(ctx)
}

// scene takes a picture, if there is a page that can be seen now. The caller has the turn.
func (b *Browser) scene(ctx context.Context) (scene guard.Scene, ok bool) {
	in := b.current()
	if in == nil || in.ended() != nil || in.tab == nil || in.tab.Closed() || in.tab.Crashed() || in.driver.Dialog(in.tab) != nil {
		return scene, false
	}
	ctx, cancel := context.WithTimeout(ctx, watchPatience)
	defer cancel()
	origin := in.tab.Main.Document().Origin
	picture, _, err := in.sight.Screenshot(ctx, in.tab, sight.ScreenshotOptions{Type: "jpeg"})
	if err != nil || origin != in.tab.Main.Document().Origin {
		return scene, false
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	return guard.Scene{Origin: origin, JPEG: picture, Width: float64(size.Width), Height: float64(size.Height)}, err == nil
}
