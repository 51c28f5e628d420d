package chat

import (
	"reflect"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

// A row is an entry, or one block of an answer. What it says never changes, so it is drawn once.
type row struct {
	entry chat.Entry
	block *chat.Block

	// These belong to the UI thread.
	object fyne.CanvasObject
	width  float32
}

// splitter turns entries into rows, and gives the same row again for what has not changed.
type splitter []split

type split struct {
	entry chat.Entry
	rows  []*row
	copy  *row
}

func (s *splitter) rows(state chat.State) (all []*row) {
	*s = (*s)[:min(len(*s), len(state.Entries))]
	for i, entry := range state.Entries {
		if i == len(*s) {
			*s = append(*s, split{})
		}
		part := &(*s)[i]
		if part.entry != entry {
			*part = split{entry, rowsOf(entry, part.rows), &row{entry: entry}}
		}
		all = append(all, part.rows...)
		// Words between two calls are not worth a button.
		last := i == len(state.Entries)-1
		if entry.Kind == chat.Answer && (last && !state.Busy || !last && state.Entries[i+1].Kind != chat.Call) {
			all = append(all, part.copy)
		}
	}
	return all
}

func rowsOf(entry chat.Entry, old []*row) (rows []*row) {
	if entry.Kind != chat.Answer {
		return []*row{{entry: entry}}
	}
	for i, block := range chat.Parse(entry.Text) {
		if i < len(old) && reflect.DeepEqual(old[i].block, &block) {
			rows = append(rows, old[i])
		} else {
			rows = append(rows, &row{block: &block})
		}
	}
	return rows
}

func (v *view) draw(r *row) fyne.CanvasObject {
	if r.block != nil {
		return v.drawBlock(*r.block)
	}
	switch entry := r.entry; entry.Kind {
	case chat.Message:
		return container.New(layout.NewCustomPaddedLayout(look.Gap, look.Tight, 64, 0), newBubble(plain.Text(entry.Text)))
	case chat.Answer:
		button := &widget.Button{Text: say.Text("Copy answer"), Icon: theme.ContentCopyIcon(), Importance: widget.LowImportance}
		button.OnTapped = func() {
			fyne.CurrentApp().Clipboard().SetContent(plain.Text(entry.Text))
			button.SetIcon(theme.ConfirmIcon())
		}
		return inset(look.Tight, -8, look.Beside(button))
	case chat.Call:
		return inset(6, 0, v.drawCall(entry))
	case chat.Failure:
		return inset(look.Gap, 0, v.drawProblem(entry.Problem))
	case chat.Interruption:
		return inset(look.Gap, 0, look.Note(say.Text("The answer was stopped.")))
	default:
		return inset(6, 0, look.Note(entry.Text))
	}
}

func (v *view) drawCall(call chat.Entry) fyne.CanvasObject {
	var icon fyne.Resource = theme.NewSuccessThemedResource(theme.ConfirmIcon())
	var end []fyne.CanvasObject
	if call.Running {
		icon, end = theme.NewPrimaryThemedResource(theme.MoreHorizontalIcon()), append(end, look.Badge(look.Info, say.Text("Under way")))
	} else if call.Problem.Code != "" {
		icon, end = theme.NewErrorThemedResource(theme.CancelIcon()), append(end, look.Badge(look.Bad, call.Problem.Title()))
	}
	name := look.Beside(widget.NewIcon(icon), look.Text(call.Action()).In(look.ColorMuted).Word())
	line := container.NewBorder(nil, nil, name, nil, inset(0, 4, look.Row(look.Mono(call.Subject).In(look.ColorMuted).Line(), end...)))
	return newSpot(line, func() {
		body := look.Column(look.Gap, look.Note(say.Text("What the agent gave the tool %s:", plain.Clip(call.Tool, 60))), look.Code(call.Text))
		if call.Problem.Code != "" {
			body.Add(look.Banner(look.Bad, call.Problem.Detail))
		}
		var dismiss func()
		dismiss = v.env.Sheet(screen.Broad, call.Action(), body,
			look.Button(say.Text("Show in Activity"), func() {
				dismiss()
				v.env.Open(screen.Activity, v.state.Task)
			}),
			look.Primary(say.Text("Close"), func() { dismiss() }))
	})
}

func (v *view) drawProblem(problem chat.Problem) fyne.CanvasObject {
	var remedies []fyne.CanvasObject
	if problem.Code == fault.NotConnected {
		remedies = append(remedies, look.Button(say.Text("Set up a model"), v.setUpModel))
	}
	words := look.Column(look.Tight, look.Strong(problem.Title()).In(look.Bad.Text), look.Text(problem.Detail))
	return container.NewStack(look.NewFace(look.Bad.Fill, "", 8), look.Pad(14, look.Gap, look.Row(words, remedies...)))
}
