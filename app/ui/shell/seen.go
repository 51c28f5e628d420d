package shell

import (
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"gatehouse/app/marks"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// showSeen lists the private data that each workspace's agents have read, and offers to clear it.
func (s *Shell) showSeen() {
	var dismiss func()
	var rows []fyne.CanvasObject
	for _, workspace := range workspaces(s.now.seen) {
		seen := slices.DeleteFunc(slices.Clone(s.now.seen), func(mark marks.Mark) bool { return mark.Workspace != workspace })
		rows = append(rows, look.Row(look.Column(look.Tight, look.Strong(workspace).Line(), look.Note(strings.Join(s.now.sources(seen), ", "))),
			look.Button(say.Text("Clear"), func() {
				dismiss()
				s.clear(workspace)
			})))
	}
	body := look.Column(look.Gap,
		look.Text(say.Text("An agent remembers what it has read, so Gatehouse asks before it sends anything elsewhere. Clear this only once you have started a new conversation.")))
	if len(rows) > 0 {
		body.Add(look.List(rows...))
	}
	dismiss = s.front().Sheet(screen.Narrow, say.Text("Private data seen"), body, look.Primary(say.Text("Close"), func() { dismiss() }))
}

func (s *Shell) clear(workspaces ...string) {
	s.do(func() (err error) {
		for _, workspace := range workspaces {
			err = errors.Join(err, s.core.ClearMarks(workspace))
		}
		return err
	}, s.inbox.wake)
}
