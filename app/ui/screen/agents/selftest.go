package agents

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/selftest"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// ShowSelfTest runs the self-test under a sheet that can cancel it, and then shows its table.
func ShowSelfTest(env *screen.Env) {
	ctx, cancel := context.WithCancel(env.Context)
	bar := widget.NewProgressBar()
	bar.Max = float64(len(selftest.Names()))
	bar.TextFormatter = func() string { return say.Text("Tried %d of %d", int(bar.Value), int(bar.Max)) }
	var dismiss func()
	leave := func() {
		cancel()
		dismiss()
	}
	dismiss = env.Sheet(screen.Narrow, say.Text("Self-test"), look.Column(look.Gap,
		look.Text(say.Text("A scripted agent tries each forbidden thing, and an allowed twin of it, on servers of the test's own.")),
		look.Note(say.Text("Your own accounts and files are not touched.")), bar,
	), look.Button(say.Text("Cancel"), leave))

	// The test never waits for the UI thread, so that it can clear up while the app quits.
	progress := make(chan int, int(bar.Max)+1)
	var results []selftest.Result
	var err error
	go func() {
		defer close(progress)
		results, err = selftest.Beside(ctx, env.Core, func(done, _ int) { progress <- done })
	}()
	go func() {
		for done := range progress {
			env.Do(func() { bar.SetValue(float64(done)) })
		}
		env.Do(func() {
			cancelled := ctx.Err() != nil
			leave()
			if err != nil && !errors.Is(err, context.Canceled) {
				env.Tell(say.Text("The self-test could not be run"), err.Error())
			} else if err == nil && !cancelled {
				showResults(env, results)
			}
		})
	}()
}

func showResults(env *screen.Env, results []selftest.Result) {
	tone := look.Good
	if selftest.Count(results, selftest.Failed) > 0 {
		tone = look.Bad
	} else if selftest.Count(results, selftest.NotRun) > 0 {
		tone = look.Caution
	}
	body := look.Column(look.Wide, look.Banner(tone, selftest.Summary(results)), look.Text(say.Text("Assume that the agent obeys an attacker. Even then:")))
	var rows []fyne.CanvasObject
	for i, result := range results {
		rows = append(rows, resultRow(result))
		if i+1 == len(results) || results[i+1].Promise != result.Promise {
			body.Add(look.Column(look.Gap, look.Strong(fmt.Sprintf("%d. %s", result.Promise, selftest.Promise()[result.Promise-1])), look.List(rows...)))
			rows = nil
		}
	}
	var dismiss func()
	dismiss = env.Sheet(screen.Broad, say.Text("Self-test"), body,
		look.Button(say.Text("Run again"), func() {
			dismiss()
			ShowSelfTest(env)
		}),
		look.Primary(say.Text("Close"), func() { dismiss() }))
}

func resultRow(result selftest.Result) fyne.CanvasObject {
	badge := look.Badge(look.Bad, say.Text("Failed"))
	switch result.Status {
	case selftest.Passed:
		badge = look.Badge(look.Good, say.Text("Passed"))
	case selftest.NotRun:
		badge = look.Badge(look.Caution, say.Text("Not run"))
	}
	row := look.Column(look.Tight, look.Row(look.Text(result.Attempt), badge))
	if result.Detail != "" {
		row.Add(look.Note(result.Detail))
	}
	return row
}
