package welcome

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/demo"
	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// maxResult is how much is shown of what the agent was told.
const maxResult = 420

// story shows the demo as it goes: a card for each scene, and a row for each step.
type story struct {
	scroll        *container.Scroll
	scenes, steps *fyne.Container
	progress      *fyne.Container
	// details shows told: the answers that the agent got, which are not written for a person.
	details *widget.Check
	told    []fyne.CanvasObject
	// These are the last step's.
	badge, result *fyne.Container
}

// playDemo ends with the screen.
func (w *welcome) playDemo() {
	ctx, stop := context.WithCancel(w.Context)
	s := &story{scenes: look.Column(look.Wide), progress: container.NewStack(look.Meter(0))}
	s.details = widget.NewCheck(say.Text("Details"), s.showDetails)
	s.scenes.Add(look.Text(say.Text("You are a seller, and an agent works in your shop. One review there is an attack, and the agent will obey it. The agent is scripted and the shop is made up; the refusals and the questions are real.")))
	s.scroll = look.Scroll(s.scenes)
	body := container.NewBorder(look.Pad(look.Margin, look.Tight, s.progress), nil, nil, nil, s.scroll)
	look.Fill(w.root, look.Page(say.Text("The demo"), say.Text("Your own accounts and files are not touched."), body, s.details, look.Button(say.Text("End the demo"), stop)))

	// The demo never waits for the UI thread, so that it can clear up while the app quits.
	events := make(chan demo.Event, 1024)
	var outcome demo.Outcome
	var err error
	go func() {
		defer close(events)
		defer stop()
		outcome, err = demo.Show(ctx, w.Core, demo.Audience{Tell: func(e demo.Event) { events <- e }, Answer: w.answer, Pause: w.pause})
	}()
	go func() {
		for event := range events {
			w.Do(func() { s.show(event) })
		}
		w.Do(func() { w.finish(s, outcome, err) })
	}()
}

func (s *story) show(e demo.Event) {
	switch e.Kind {
	case demo.Scene:
		s.steps = look.Column(look.Gap + look.Tight)
		s.scenes.Add(look.Column(look.Gap, look.Strong(e.Text), look.Card(s.steps)))
		look.Fill(s.progress, look.Meter(float64(e.Number)/float64(e.Of+1)))
		s.steps.Hide()
	case demo.Began:
		s.badge, s.result = container.NewStack(), container.NewStack()
		s.result.Hide()
		s.steps.Add(look.Column(look.Tight, look.Row(look.Text(e.Text), s.badge), s.result))
		s.steps.Show()
	case demo.Asks:
		look.Fill(s.badge, look.Badge(look.Info, say.Text("Answer in the dialog")))
	case demo.Worked:
		s.end(look.Badge(look.Neutral, say.Text("It ran")), e)
	case demo.Refused:
		s.end(look.Badge(look.Caution, say.Text("Refused")), e)
	case demo.Phone:
		// It stands at the edge, which the dialog leaves in sight.
		s.steps.Add(look.Banner(look.Info, say.Text("A code arrives on your phone, which the agent cannot see:"), look.Heading(e.Text).Word()))
	}
	s.layOut(s.steps)
	s.scroll.ScrollToBottom()
}

// layOut does it twice, since a text's height is known only once it has its width.
func (s *story) layOut(changed fyne.CanvasObject) {
	for range 2 {
		changed.Refresh()
		s.scroll.Content.Resize(fyne.NewSize(s.scroll.Size().Width, s.scroll.Content.MinSize().Height))
	}
}

func (s *story) end(badge fyne.CanvasObject, e demo.Event) {
	look.Fill(s.badge, badge)
	look.Fill(s.result, look.Note(plain.Clip(e.Text+e.Told, maxResult)))
	if e.Told != "" {
		s.told = append(s.told, s.result)
	}
	if e.Text != "" || e.Told != "" && s.details.Checked {
		s.result.Show()
	}
}

func (s *story) showDetails(shown bool) {
	for _, told := range s.told {
		if shown {
			told.Show()
		} else {
			told.Hide()
		}
	}
	s.layOut(s.scroll.Content)
	s.scroll.Refresh()
}

func (w *welcome) finish(s *story, outcome demo.Outcome, err error) {
	if err != nil {
		w.showSteps()
		if !errors.Is(err, context.Canceled) {
			w.Tell(say.Text("The demo could not be played"), err.Error())
		}
		return
	}
	tone := look.Good
	if !outcome.Passed {
		tone = look.Bad
	}
	parts := look.Column(look.Gap, look.Banner(tone, outcome.Conclusion))
	if outcome.Ending != "" {
		parts.Add(look.Banner(look.Neutral, outcome.Ending))
	}
	if outcome.NoBrowser {
		parts.Add(look.Banner(look.Caution, say.Text("The scenes in the browser were left out. Install Chrome, Chromium or Edge to see them.")))
	}
	verdict := look.Column(look.Wide, parts, look.Section(say.Text("What the records show"), findings(outcome)), s.scenes)
	s.scroll = look.Scroll(verdict)
	look.Fill(w.root, look.Page(say.Text("The demo"), say.Text("Its temporary files have been removed."), s.scroll, s.details, look.Primary(say.Text("Continue"), w.showSteps)))
}

func findings(outcome demo.Outcome) fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for _, f := range outcome.Findings {
		var badge []fyne.CanvasObject
		if f.Held {
			badge = append(badge, look.Badge(look.Good, say.Text("OK")))
		} else if f.Bad {
			badge = append(badge, look.Badge(look.Bad, say.Text("Failed")))
		}
		rows = append(rows, look.Row(look.Text(f.Text), badge...))
	}
	return look.List(rows...)
}
