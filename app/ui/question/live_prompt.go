package question

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

const promptWidth = 480

// promptCard stands in for what a page opens outside its picture: a JavaScript
// dialog, or the list of a select.
type promptCard struct {
	sheet
	prompt     *guard.Prompt
	text       *widget.Label
	entry      *entry
	list       *widget.List
	ok, cancel *button
}

func newPromptCard(prompt *guard.Prompt, send func(guard.Input), takeKeys func(fyne.Shortcut) bool) *promptCard {
	c := &promptCard{
		prompt: prompt, entry: newEntry(true, takeKeys),
		text: &widget.Label{Text: plain.Text(prompt.Text), Wrapping: fyne.TextWrapWord, Truncation: fyne.TextTruncateEllipsis},
	}
	accept := func() { send(guard.Input{Gesture: guard.Accept, Text: c.entry.Text}) }
	c.entry.OnSubmitted = func(string) { accept() }
	c.ok = newButton(say.Text("OK"), plainButton, accept)
	c.cancel = newButton(say.Text("Dismiss"), plainButton, func() { send(guard.Input{Gesture: guard.DropPrompt}) })
	c.list = widget.NewList(
		func() int { return len(prompt.Options) },
		func() fyne.CanvasObject { return &widget.Label{Truncation: fyne.TextTruncateEllipsis} },
		func(i int, row fyne.CanvasObject) { row.(*widget.Label).SetText(plain.Line(prompt.Options[i])) })
	c.list.OnSelected = func(i int) { send(guard.Input{Gesture: guard.Accept, Option: i}) }
	c.setUp(c, c.drawPrompt)
	return c
}

func (c *promptCard) height() float32 {
	if n := len(c.prompt.Options); n > 0 {
		return float32(96 + 40*min(n, 11))
	}
	return 260
}

func (c *promptCard) drawPrompt(p *pen, size fyne.Size) {
	card := p.box(look.ColorRaised, 8, 0, 0, size.Width, size.Height)
	card.StrokeColor, card.StrokeWidth = theme.Color(look.ColorOutside), 2
	p.text(markFont, say.Text("Written by the page, not by Gatehouse"), 14, 10)
	bottom := size.Height - 54
	p.place(c.cancel, size.Width-114, bottom+8, 100, 34)
	if len(c.prompt.Options) > 0 {
		p.place(c.list, 6, 34, size.Width-12, bottom-34)
		return
	}
	p.place(c.ok, size.Width-224, bottom+8, 100, 34)
	if c.prompt.WantsText {
		bottom -= 40
		p.place(c.entry, 14, bottom+2, size.Width-28, 38)
	}
	p.place(c.text, 6, 30, size.Width-12, bottom-30)
}

// MouseDown keeps a click on the card from reaching the picture beneath it.
func (c *promptCard) MouseDown(*desktop.MouseEvent) {}
func (c *promptCard) MouseUp(*desktop.MouseEvent)   {}
