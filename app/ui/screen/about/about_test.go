package about

import (
	"os"
	"regexp"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/ui/screen/screentest"
)

func TestThePromiseIsThatOfTheSecurityPage(t *testing.T) {
	r := screentest.New(t, nil)
	page, err := os.ReadFile("../../../../SECURITY.md")
	r.Must(err)
	lines := regexp.MustCompile(`(?m)^\d\. ([^\r\n]+)`).FindAllStringSubmatch(string(page), -1)
	if len(lines) != 6 {
		t.Fatalf("the promise has %d lines", len(lines))
	}
	r.Open(New, "")
	for _, line := range lines {
		r.See(line[1])
	}
	r.See("model-made", "Apache")
	r.Picture("about-full")
	r.Window.Canvas().FocusNext()
	r.Window.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	for _, object := range r.Visible() {
		if scroll, ok := object.(*container.Scroll); ok && scroll.Offset.Y == 0 {
			t.Error("Tab and End did not scroll")
		}
	}
	r.Picture("about-end")
	r.Speak("ru")
	r.Open(New, "")
	r.Window.Resize(fyne.NewSize(680, 900))
	r.Picture("about-ru")
}
