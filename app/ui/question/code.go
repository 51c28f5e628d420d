package question

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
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
	const left, height = margin + factIndent, 40
	p.text(labelFont, "Code", margin, y+10)
	box := p.box(look.ColorCard, 7, left, y, innerWidth-factIndent, height)
	box.StrokeColor, box.StrokeWidth = theme.Color(theme.ColorNamePrimary), 2
	shown := codeFont.tail(string(f.code), innerWidth-factIndent-28)
	p.text(codeFont, shown, left+12, y+9)
	p.box(theme.ColorNamePrimary, 0, left+13+codeFont.width(shown), y+9, 2, height-18)
	p.text(smallFont, "Type or paste it. Gatehouse enters it in the page, and the agent is not told it.", left, y+height+8)
}
