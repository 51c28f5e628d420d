package screen_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/screentest"
)

func TestAScreenFollowsTheCoreAndTellsOfFailures(t *testing.T) {
	r := screentest.New(t, nil)
	r.Open(func(env *screen.Env) fyne.CanvasObject {
		state, _ := screen.Live(env, func(context.Context) (bool, error) { return env.Core.Status().Stopped, nil }, func(stopped bool) fyne.CanvasObject {
			return look.Banner(look.Caution, map[bool]string{false: "Running", true: "Stopped"}[stopped])
		})
		row := func(badge fyne.CanvasObject, button fyne.CanvasObject) fyne.CanvasObject {
			return look.Row(look.Column(look.Tight, look.Strong("Shop\u202e").Line(), look.Note(strings.Repeat("A long note. ", 14))), badge, button)
		}
		return look.Page("Sample", "What the screen is for.", look.Scroll(look.Column(look.Wide, state, look.Section("Things", look.List(
			row(look.Badge(look.Good, "Fine"), look.Danger("Stop", func() {
				env.Confirm("Stop it all?", strings.Repeat("Nothing will run. ", 9), "Stop it", func() { env.Act("Not stopped", env.Core.StopEverything, nil) })
			})),
			row(look.Badge(look.Bad, "Broken"), look.Button("Fail", func() { env.Act("It failed", func() error { return errors.New("no disk") }, nil) })),
			look.Meter(0.4),
		)))))
	}, "")
	r.See("Running", `Shop\u202e`)
	r.Picture("sample")
	r.Tap("Stop")
	r.Picture("sample-sheet")
	r.Tap("Cancel")
	r.Tap("Fail")
	r.See("It failed", "no disk")
	if r.Core.Status().Stopped {
		t.Fatal("Cancel stopped the core")
	}
	r.Tap("Close")
	r.Tap("Stop")
	r.Tap("Stop it")
	r.See("Stopped")
}
