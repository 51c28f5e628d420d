package question

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

const maxCode = 256

var codeFont = font{18, fyne.TextStyle{Monospace: true}, theme.ColorNameForeground}

func (d *dialog) wantsCode() bool { return d.question != nil && d.question.Code }

// typed takes characters. They go into a code only after a calm, so that a sentence
// that was meant for another window does not.
func (d *dialog) typed(text string) {
	if !d.wantsCode() || !d.isCalm() {
		d.disturb()
		return
	}
	code := d.form.code
	for _, r := range text {
		if plain.Visible(r) && len(code) < maxCode {
			code = append(code, r)
		}
	}
	d.form.setCode(code)
	d.tick()
}

func (f *form) setCode(code []rune) {
	f.code = code
	f.Refresh()
}

// drawCode draws the code's box, which is no entry, since nothing in the dialog takes the focus.
func (f *form) drawCode(p *pen, y float32) {
	const height = 40
	box := p.box(theme.ColorNameInputBackground, 7, margin, y, innerWidth, height)
	box.StrokeColor, box.StrokeWidth = theme.Color(theme.ColorNamePrimary), 2
	shown := codeFont.tail(string(f.code), innerWidth-28)
	if shown == "" {
		p.text(labelFont, say.Text("Type or paste the code"), margin+20, y+10)
	}
	p.text(codeFont, shown, margin+12, y+8)
	p.box(theme.ColorNamePrimary, 0, margin+13+codeFont.width(shown), y+9, 2, height-18)
	p.text(smallFont, say.Text("Gatehouse enters it in the page, and the agent is not told it."), margin, y+height+6)
}
