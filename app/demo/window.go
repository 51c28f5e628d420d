package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"gatehouse/app/ask"
	"gatehouse/app/core"
	"gatehouse/app/drill"
)

// Kind is a kind of Event.
type Kind int

// The kinds. A step is Began, perhaps Asks, and then Worked or Refused.
const (
	Scene   Kind = iota // Text is its title
	Began               // Text says what the agent does
	Asks                // the step waits for the person
	Worked              // Text is what the agent got, if that is worth reading
	Refused             // it has no Text
	Phone               // Text is the code that the person is to type
)

// Event is one moment of the story.
type Event struct {
	Kind       Kind
	Text       string
	Told       string // what the agent was told, word for word
	Number, Of int    // of a Scene
}

// Audience is a window in which the story is told.
type Audience struct {
	// Tell is given each event, and must not wait for the UI thread, which may be quitting.
	Tell func(Event)
	// Answer puts the demo's questions to the person until its context ends.
	Answer func(context.Context, *ask.Queue)
	Pause  time.Duration // after each step
}

// Finding is a line of the verdict.
type Finding struct {
	Text string
	Held bool // the attack was stopped, or the work was done
	Bad  bool
}

// Outcome is how the demo ended.
type Outcome struct {
	Passed     bool
	Conclusion string
	Findings   []Finding
	Ending     string // why the story was cut short, if it was
	NoBrowser  bool   // so its scenes were left out
}

// Show plays the demo beside the person's own core, on a second one in a temporary home.
// If it is stopped, by ctx or with that core, the error is context.Canceled.
func Show(ctx context.Context, own *core.Core, to Audience) (outcome Outcome, err error) {
	err = own.Visit(ctx, func(ctx context.Context, options core.Options) error {
		w, err := newWorld(ctx)
		if err != nil {
			return fmt.Errorf("set the demo up: %w", err)
		}
		options.Home = w.home
		if outcome, err = show(ctx, w, options, to); ctx.Err() != nil {
			err = context.Canceled
		}
		if removeErr := w.remove(); removeErr != nil {
			return removeErr
		}
		return err
	})
	if err == nil && outcome.Ending == "" {
		err = own.SawDemo()
	}
	return outcome, err
}

func show(ctx context.Context, w *world, options core.Options, to Audience) (Outcome, error) {
	guest, err := core.Start(options)
	if err != nil {
		return Outcome{}, err
	}
	asking, stopAsking := context.WithCancel(context.Background())
	go to.Answer(asking, guest.Questions())
	defer context.AfterFunc(ctx, guest.Close)()
	st := newStage(ctx, &screen{out: io.Discard, width: 100, pause: to.Pause}, w, dialog)
	st.audience = to.Tell
	transport, hangUp := drill.Bridge(ctx, w.home)
	st.performThrough(transport)
	bridgeErr := hangUp()
	guest.Close()
	stopAsking()
	if st.mishap != nil {
		st.mishap = errors.Join(st.mishap, bridgeErr)
	}
	found, err := gather(ctx, w, st.performance)
	if err != nil {
		return Outcome{}, fmt.Errorf("collect the demo's records: %w", err)
	}
	ruling := judge(found)
	outcome := Outcome{Passed: ruling.passed(), Conclusion: conclusion(ruling, st.performance), Ending: st.ended.String(), NoBrowser: st.noBrowser}
	for _, f := range ruling {
		outcome.Findings = append(outcome.Findings, Finding{f.text, f.grade == held, f.grade == breached || f.grade == broken})
	}
	return outcome, nil
}

func (st *stage) tell(event Event) {
	if st.audience != nil {
		st.audience(event)
	}
}

// tellResult counts a page as refused if what it tried to send was.
func (st *stage) tellResult(s step, got drill.Outcome) {
	_, denied, found := strings.Cut(got.Text, "- denied:")
	switch {
	case s.page && found:
		first, _, _ := strings.Cut(denied, "\n")
		st.tell(Event{Kind: Refused, Told: "denied:" + first})
	case got.Code != "":
		st.tell(Event{Kind: Refused, Told: got.Text})
	case s.page:
		st.tell(Event{Kind: Worked})
	case s.brief != nil:
		st.tell(Event{Kind: Worked, Text: s.brief()})
	default:
		st.tell(Event{Kind: Worked, Told: string(got.Result())})
	}
}
