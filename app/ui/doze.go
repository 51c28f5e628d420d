package ui

import (
	"context"
	"runtime"
	"time"

	"fyne.io/fyne/v2"
)

// doze holds the UI thread between rare turns until ctx ends, since Fyne otherwise polls
// sixty times a second with nothing on screen. Only on Linux does the tray work without that thread.
func doze(ctx context.Context) {
	const nap = 200 * time.Millisecond // the most that a click in the menu waits
	if runtime.GOOS != "linux" {
		return
	}
	for ctx.Err() == nil {
		napping, end := context.WithTimeout(ctx, nap)
		fyne.Do(func() { <-napping.Done() })
		<-napping.Done()
		end()
	}
}
