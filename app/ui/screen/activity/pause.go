package activity

import (
	"time"

	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/screen"
)

const pause = 700 * time.Millisecond

// afterPause disables a button for a moment. Its sheet takes the place of another,
// and the second half of a double click must not agree to what nobody has read.
func afterPause(env *screen.Env, button *widget.Button) *widget.Button {
	button.Disable()
	time.AfterFunc(pause, func() { env.Do(button.Enable) })
	return button
}
