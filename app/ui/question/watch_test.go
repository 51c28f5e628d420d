package question

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"gatehouse/sandbox/guard"
)

// briefView has one scene. Asked for a second, it tells that the first is up.
type briefView struct {
	stillView
	scene *guard.Scene
	shown chan struct{}
}

func (v *briefView) Next(ctx context.Context) (guard.Scene, error) {
	if scene := v.scene; scene != nil {
		v.scene = nil
		return *scene, nil
	}
	close(v.shown)
	return v.stillView.Next(ctx)
}

func TestAWatchedTabIsShownAndTakesNoInput(t *testing.T) {
	newFixture(t)
	var frame bytes.Buffer
	if err := jpeg.Encode(&frame, image.NewRGBA(image.Rect(0, 0, 16, 9)), nil); err != nil {
		t.Fatal(err)
	}
	view := &briefView{scene: &guard.Scene{JPEG: frame.Bytes(), Width: 16, Height: 9}, shown: make(chan struct{})}
	watched := Watch(t.Context(), view)
	<-view.shown
	if watched.(*picture).isBlank() {
		t.Error("the tab is not shown")
	}
	switch watched.(type) {
	case fyne.Focusable, fyne.Tappable, fyne.Scrollable, desktop.Mouseable, desktop.Hoverable:
		t.Error("the picture takes input")
	}
}
