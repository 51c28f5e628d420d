// Package screen is what the window's screens have in common. A screen is built when it
// is opened, shows the core's state and calls it, and is dropped when another is opened.
package screen

import (
	"context"
	"errors"
	"reflect"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// Name names a screen.
type Name string

// The screens.
const (
	Welcome  Name = "welcome"
	Activity Name = "activity"
	Chat     Name = "chat"
	Accounts Name = "accounts"
	Agents   Name = "agents"
	Skills   Name = "skills"
	Policies Name = "policies"
	Spending Name = "spending"
	Settings Name = "settings"
	About    Name = "about"
)

// Builder builds a screen, on the UI thread.
type Builder func(*Env) fyne.CanvasObject

// Env is what a screen is given.
type Env struct {
	// Context ends when the screen is left.
	Context context.Context
	Core    *core.Core
	Window  fyne.Window
	// Subject is what the screen was opened for, such as a task or a policy. It may be empty.
	Subject string
	// Open shows another screen.
	Open func(name Name, subject string)
	// OnUI runs a function on the UI thread. It is fyne.Do, but for tests.
	OnUI func(func())
	// Notice, if set, keeps a message for a person who has left the screen.
	Notice func(message string)
}

// Follow reads something off the UI thread, at once and after each change in the core or
// call of again, and shows it on the UI thread if it differs from the last.
func Follow[T any](env *Env, read func(context.Context) (T, error), show func(T, error)) (again func()) {
	asked := make(chan struct{}, 1)
	changed, stop := env.Core.Changes()
	go func() {
		defer stop()
		var last []any
		var pace pace
		for {
			value, err := read(env.Context)
			if now := []any{value, err}; !reflect.DeepEqual(now, last) {
				last = now
				env.Do(func() { show(value, err) })
				pace.drew(time.Now())
			}
			select {
			case <-env.Context.Done():
				return
			case <-asked:
				continue
			case <-time.After(pace.rest):
			}
			select {
			case <-env.Context.Done():
				return
			case <-asked:
			case <-changed:
			}
		}
	}()
	return func() {
		select {
		case asked <- struct{}{}:
		default:
		}
	}
}

// Live is Follow for a part of a screen that is built anew at each change.
func Live[T any](env *Env, read func(context.Context) (T, error), build func(T) fyne.CanvasObject) (part fyne.CanvasObject, again func()) {
	holder := container.NewStack(container.NewCenter(look.Note(say.Text("Loading…")).Word()))
	return holder, Follow(env, read, func(value T, err error) {
		if err != nil {
			look.Fill(holder, look.Empty(theme.ErrorIcon(), say.Text("This could not be read"), err.Error()))
			return
		}
		look.Fill(holder, build(value))
	})
}

// Do runs change on the UI thread and waits for it, unless the screen has been left. It
// must not be called on that thread.
func (e *Env) Do(change func()) {
	if e.Context.Err() != nil {
		return
	}
	done := make(chan struct{})
	e.OnUI(func() {
		defer close(done)
		if e.Context.Err() == nil {
			change()
		}
	})
	select {
	case <-done:
	case <-e.Context.Done():
	}
}

// Act does work off the UI thread. If that fails the person is told, under the title
// failure, even if they have left the screen; otherwise done, which may be nil, runs on the UI thread.
func (e *Env) Act(failure string, work func() error, done func()) {
	go func() {
		if err := work(); err != nil {
			e.OnUI(func() {
				if e.Context.Err() == nil || e.Notice == nil {
					e.Tell(failure, err.Error())
				} else if !errors.Is(err, context.Canceled) {
					e.Notice(failure + ": " + err.Error())
				}
			})
		} else if done != nil {
			e.Do(done)
		}
	}()
}
