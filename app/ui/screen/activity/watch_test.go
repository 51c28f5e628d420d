package activity_test

import (
	"bytes"
	"context"
	"image/jpeg"
	"strings"
	"testing"

	"gatehouse/app/ui/screen/activity"
	"gatehouse/browser/browsertest"
	"gatehouse/sandbox/guard"
)

// page has a red password field over a blue ground, and tells of any input.
const page = `<!DOCTYPE html><body style="background:#00f" onmousedown="document.title='touched'" onkeydown="document.title='touched'">
<input type="password" value="hunter2-hunter2" style="position:fixed;left:0;top:0;width:200px;height:200px;background:#f00">`

func TestWatchingShowsThePageAndTouchesNothing(t *testing.T) {
	browsertest.Path(t)
	r := newRig(t)
	if result, _ := r.call("browser_navigate", args{"url": r.url + "/page"}); result.Error != nil {
		t.Fatal(result.Error)
	}
	r.Open(activity.New, "t1")
	r.See("Watch")
	view, err := r.Core.WatchTask("t1")
	r.Must(err)
	scene, err := view.Next(t.Context())
	r.Must(err)
	picture, err := jpeg.Decode(bytes.NewReader(scene.JPEG))
	r.Must(err)
	if red, _, blue, _ := picture.At(400, 400).RGBA(); scene.Origin != r.url || blue < 0xf000 || red > 0x1000 {
		t.Errorf("the picture of %s is not the page", scene.Origin)
	}
	if red, green, _, _ := picture.At(100, 30).RGBA(); red > 0xf000 && green < 0x1000 {
		t.Error("the password field is not covered")
	}

	view.Send(guard.Input{Gesture: guard.Press, X: 400, Y: 400})
	view.Send(guard.Input{Gesture: guard.Key, Text: "a"})
	dead := make(chan struct{})
	go func() {
		defer close(dead)
		for err := error(nil); err == nil; {
			_, err = view.Next(context.Background())
		}
	}()
	if result, _ := r.call("browser_snapshot", args{}); result.Error != nil || strings.Contains(result.Text(), "touched") {
		t.Errorf("the agent then saw %s", result.Text())
	}
	r.Must(r.Core.StopTask("t1"))
	<-dead
}
