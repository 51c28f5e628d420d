package activity

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// newPin makes the button that keeps the task as evidence. It is hidden until the task is read.
func (p *taskPage) newPin() *widget.Button {
	button := look.Button("", func() {
		ctx, pinned := context.WithoutCancel(p.env.Context), !p.task.Pinned
		p.env.Act(say.Text("Nothing was changed"), func() error { return p.env.Core.Pin(ctx, p.id, pinned) }, nil)
	})
	button.Hide()
	return button
}

func (p *taskPage) showPin() {
	if p.pin.Text, p.pin.Hidden = say.Text("Pin"), p.task.Pruned; p.task.Pinned {
		p.pin.Text = say.Text("Unpin")
	}
}

func pruned() fyne.CanvasObject {
	return look.Empty(theme.HistoryIcon(), say.Text("This task is no longer kept"),
		say.Text("Its steps and files were deleted after the time chosen in Settings. Pin a task to keep it."))
}
