package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/chat"
	"gatehouse/app/ui/look"
)

const bubbleMargin = 14

// bubble lays out the person's message at the right, no wider than its longest line.
type bubble struct{ words *prose }

func newBubble(text string) fyne.CanvasObject {
	words := newProse(chat.Span{Text: text})
	return container.New(bubble{words}, look.NewFace(look.ColorChosen, "", 10), words)
}

func (b bubble) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, b.words.height+2*look.Gap)
}

func (b bubble) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	room := size.Width - 2*bubbleMargin
	b.words.wrap(room)
	b.words.Resize(fyne.NewSize(room, b.words.height))
	var widest float32
	for _, run := range b.words.runs {
		widest = max(widest, run.x+run.width)
	}
	left := max(0, room-widest)
	b.words.Move(fyne.NewPos(left+bubbleMargin, look.Gap))
	objects[0].Move(fyne.NewPos(left, 0))
	objects[0].Resize(fyne.NewSize(size.Width-left, size.Height))
}
