package question

import (
	"cmp"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ui/look"
	"gatehouse/browser/logins"
	"gatehouse/internal/plain"
)

const (
	liveMargin = 16
	liveTop    = 112 // the question, and the bar with the origin
	liveBottom = 76
)

var (
	liveSize    = fyne.NewSize(1024, liveTop+576+liveBottom)
	liveMinSize = fyne.NewSize(860, 480)
	originFont  = font{15, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	taskFont    = font{16, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	errorFont   = font{12, fyne.TextStyle{}, theme.ColorNameError}
)

func (w *liveWindow) MinSize() fyne.Size { return liveMinSize }

// drawLive keeps all that Gatehouse says outside the picture, where no page can draw.
func (w *liveWindow) drawLive(p *pen, size fyne.Size) {
	w.drawAsk(p, size.Width)
	w.drawOrigin(p, size.Width)
	height := size.Height - liveTop - liveBottom
	p.place(w.screen, 0, liveTop, size.Width, height)
	if w.prompt != nil {
		p.place(w.prompt, (size.Width-promptWidth)/2, liveTop+20, promptWidth, min(w.prompt.height(), height-40))
	}
	p.box(theme.ColorNameInputBorder, 0, 0, liveTop-1, size.Width, 1)
	p.box(theme.ColorNameInputBorder, 0, 0, liveTop+height, size.Width, 1)
	w.drawAnswers(p, size.Width, liveTop+height)
}

func (w *liveWindow) drawAsk(p *pen, width float32) {
	const askerWidth, reasonLabel = 300, "The agent says"
	q := w.question
	// The title's origin is where the page began. The bar alone says where it is.
	task, _, _ := strings.Cut(strings.TrimSuffix(q.Title, "?"), " at ")
	p.text(taskFont, taskFont.head(task+", then press Done", width-askerWidth-3*liveMargin), liveMargin, 10)
	for _, fact := range q.Facts {
		if fact.Label == "Asked by" {
			p.textBefore(smallFont, smallFont.tail(fact.Value, askerWidth), width-liveMargin, 14)
		}
	}
	if reason := plain.Line(q.human.Reason); reason != "" {
		left := liveMargin + markFont.width(reasonLabel) + 8
		p.text(markFont, reasonLabel, liveMargin, 39)
		p.box(look.ColorOutside, 0, left, 38, 2, 19)
		p.text(bodyFont, bodyFont.head(reason, width-left-8-liveMargin), left+8, 38)
	}
}

func (w *liveWindow) drawOrigin(p *pen, width float32) {
	const y, height, left = 68, 34, liveMargin + 152
	p.place(w.back, liveMargin, y, 64, height)
	p.place(w.reload, liveMargin+70, y, 74, height)
	bar := p.box(look.ColorCard, 7, left, y, width-left-liveMargin, height)
	bar.StrokeColor, bar.StrokeWidth = theme.Color(theme.ColorNameInputBorder), 1

	room := width - left - liveMargin - 24
	origin := originFont.tail(plain.Line(cmp.Or(w.scene.Origin, "A page of no site")), room*0.6)
	p.text(originFont, origin, left+12, y+7)
	var notes []string
	if strings.HasPrefix(w.scene.Origin, "http:") {
		notes = append(notes, "not encrypted")
	}
	if w.scene.PopUp {
		notes = append(notes, "pop-up")
	}
	switch {
	case !w.screen.focused:
		notes = append(notes, "click the page to type in it")
	case w.scene.FrameOrigin != "":
		notes = append(notes, "keys go to "+plain.Line(w.scene.FrameOrigin))
	}
	p.textBefore(noticeFont, noticeFont.tail(strings.Join(notes, " · "), room-originFont.width(origin)-16), width-liveMargin-12, y+9)
}

func (w *liveWindow) drawAnswers(p *pen, width, y float32) {
	const buttonWidth, gap = 124, 10
	keepWidth := w.keep.MinSize().Width
	p.place(w.keep, liveMargin-6, y+10, keepWidth, buttonHeight)
	p.place(w.name, liveMargin+keepWidth-4, y+10, 220, buttonHeight)
	hint, text := smallFont, "The agent cannot see or touch the page meanwhile, and is not told your passwords or codes."
	if name := w.loginName(); w.keep.Checked && logins.CheckName(name) != nil {
		hint, text = errorFont, "A name is up to 64 of a-z, 0-9, - and _."
	} else if w.keep.Checked {
		text = fmt.Sprintf("Replaces any login of that name. For tasks to start signed in, add [logins.%s] to the policy %s.", name, plain.Line(w.question.policy))
	}
	p.text(hint, hint.head(text, width-2*liveMargin), liveMargin, y+54)
	for i, b := range []*button{w.done, w.cancel, w.stop} {
		p.place(b, width-liveMargin+gap-float32((i+1)*(buttonWidth+gap)), y+10, buttonWidth, buttonHeight)
	}
}
