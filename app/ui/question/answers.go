package question

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ask"
	"gatehouse/internal/say"
)

const (
	buttonHeight = 38
	footerHeight = 80 // the buttons and their keys
	scopesHeight = 74
	clearHeight  = 42
)

// answersHeight is the room above the footer for the scopes, a code or "This is a new conversation".
func (q *question) answersHeight() (height float32) {
	if len(q.Scopes) > 1 || q.Code {
		height += scopesHeight
	}
	if q.CanClear {
		height += clearHeight
	}
	return height
}

func (f *form) setScope(scope int) {
	f.scope = scope
	for i, b := range f.scopes {
		style := plainButton
		if i == scope {
			style = chosenButton
		}
		b.set(b.label.Text, style)
	}
	f.Refresh()
}

func (f *form) allowLabel(scope int) string {
	if len(f.scopes) < 2 {
		return f.question.Yes
	}
	return f.question.Scopes[scope].Yes
}

// drawAnswers draws the footer, which begins at y, and the rows above it.
func (f *form) drawAnswers(p *pen, y float32) {
	if top := y - f.question.answersHeight(); f.question.Code {
		f.drawCode(p, top)
	} else if len(f.scopes) > 1 {
		f.drawScopes(p, top)
	}
	if f.question.CanClear {
		drawClear(p, f.clear, y-clearHeight)
	}
	p.box(theme.ColorNameInputBorder, 0, 0, y, formWidth, 1)
	allowWidth, allowHint := float32(140), chord("Enter")
	for scope := range f.scopes {
		allowWidth = max(allowWidth, buttonWidth(f.allowLabel(scope)))
	}
	if f.question.Code {
		allowHint = "Enter"
	}
	denyWidth := buttonWidth(denyLabel(time.Hour))
	if f.question.CanStop {
		p.answer(f.stop, chord("Backspace"), margin, y+14, max(128, buttonWidth(f.stop.label.Text)))
	}
	p.answer(f.deny, "Esc", formWidth-margin-allowWidth-gap-denyWidth, y+14, denyWidth)
	p.answer(f.allow, allowHint, formWidth-margin-allowWidth, y+14, allowWidth)
}

func denyLabel(left time.Duration) string { return say.Text("Deny") + "  " + countdown(left) }

// answer draws a button with its keys beneath it.
func (p *pen) answer(b *button, keys string, x, y, width float32) {
	p.place(b, x, y, width, buttonHeight)
	p.textAround(keysFont, keys, x+width/2, y+buttonHeight+5)
}

func (f *form) drawScopes(p *pen, y float32) {
	x := float32(margin)
	for _, b := range f.scopes {
		width := max(104, buttonWidth(b.label.Text))
		p.place(b, x, y, width, 30)
		x += width + 6
	}
	p.textBefore(keysFont, fmt.Sprintf("%s+1…%d", shortcutKey(), len(f.scopes)), formWidth-margin, y+8)
	for i, line := range f.meanings[f.scope] {
		p.text(smallFont, line, margin, y+35+float32(16*i))
	}
}

func drawClear(p *pen, b *button, y float32) {
	label, meaning := ask.ClearWords()
	width := buttonWidth(label)
	p.place(b, margin, y, width, 32)
	p.text(smallFont, meaning, margin+width+12, y-1)
	p.text(keysFont, chord("9"), margin+width+12, y+17)
}
