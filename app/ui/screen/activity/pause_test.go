package activity

import (
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/screen"
)

func TestAClickDuringThePauseAgreesToNothing(t *testing.T) {
	test.NewTempApp(t)
	later, taps := make(chan func()), 0
	env := &screen.Env{Context: t.Context(), OnUI: func(change func()) { later <- change }}
	button := afterPause(env, widget.NewButton("Export", func() { taps++ }))
	if button.Tapped(nil); taps != 0 {
		t.Fatal("the button took a click at once")
	}
	(<-later)()
	if button.Tapped(nil); taps != 1 {
		t.Fatal("the button takes no click after the pause")
	}
}
