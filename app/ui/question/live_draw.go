package question

import (
	"cmp"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ask"
	"gatehouse/app/ui/look"
	"gatehouse/browser/logins"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

const (
	liveMargin = 16
	liveTop    = 112 // the question, and the bar with the origin
	liveBottom = 96
)

var (
	liveSize    = fyne.NewSize(960, liveTop+540+liveBottom)
	liveMinSize = fyne.NewSize(900, 480)
	taskFont    = font{16, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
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
	const askerWidth, left = 260, liveMargin + 56
	q := w.question
	q.kind.drawIcon(p, liveMargin, 13, 44)
	// The title's origin is where the page began. The bar alone says where it is.
	task := say.Text("%s, then press Done", ask.Need(q.asked.Human))
	p.text(taskFont, taskFont.head(task, width-left-askerWidth-2*liveMargin), left, 11)
	for _, fact := range q.Facts {
		if fact.Role == ask.Asker {
			p.textBefore(smallFont, smallFont.tail(fact.Value, askerWidth), width-liveMargin, 14)
		}
	}
	drawMore(p, w.more, width-liveMargin, 37)
	if reason := short(q.asked.Human.Reason); reason != "" {
		label := say.Text("The agent says")
		x := left + markFont.width(label) + 8
		p.text(markFont, label, left, 39)
		p.box(look.ColorOutside, 0, x, 38, 2, 19)
		p.text(bodyFont, bodyFont.head(reason, width-x-180), x+8, 38)
	}
}

func (w *liveWindow) drawOrigin(p *pen, width float32) {
	const y, height = 68, 34
	left := float32(liveMargin)
	for _, b := range []*button{w.back, w.reload} {
		p.place(b, left, y, buttonWidth(b.label.Text), height)
		left += b.Size().Width + 6
	}
	p.card(left, y, width-left-liveMargin, height)

	room := width - left - liveMargin - 24
	origin := hostFont.tail(plain.Line(cmp.Or(w.scene.Origin, say.Text("A page of no site"))), room*0.6)
	p.text(hostFont, origin, left+12, y+6)
	used := hostFont.width(origin)
	if strings.HasPrefix(w.scene.Origin, "http:") {
		caution := say.Text("not encrypted")
		used += headingFont.width(caution) + 26
		p.badgeBefore(look.Caution, caution, left+12+used, y+7)
	}
	var notes []string
	if w.scene.PopUp {
		notes = append(notes, say.Text("pop-up"))
	}
	switch {
	case !w.screen.focused:
		notes = append(notes, say.Text("to type in the page, click it or press %s", chord("1")))
	case w.scene.FrameOrigin != "":
		notes = append(notes, say.Text("keys go to %s", plain.Line(w.scene.FrameOrigin)))
	}
	p.textBefore(noticeFont, noticeFont.tail(strings.Join(notes, " · "), room-used-16), width-liveMargin-12, y+9)
}

func (w *liveWindow) drawAnswers(p *pen, width, y float32) {
	right := width - liveMargin
	answer := func(b *button, label, key string) {
		wide := max(124, buttonWidth(label))
		p.answer(b, chord(key), right-wide, y+10, wide)
		right -= wide + gap
	}
	answer(w.done, w.question.Yes, "Enter")
	answer(w.cancel, cancelLabel(time.Hour), "0")
	answer(w.stop, w.stop.label.Text, "Backspace")

	if w.offersKeep() {
		keepWidth := w.keep.MinSize().Width
		p.place(w.keep, liveMargin-6, y+10, keepWidth, buttonHeight)
		p.place(w.name, liveMargin+keepWidth-4, y+10, min(220, right-liveMargin-keepWidth), buttonHeight)
		p.text(keysFont, chord("2"), liveMargin+28, y+15+buttonHeight)
	}
	hint, text := smallFont, say.Text("The agent cannot see or touch the page meanwhile, and is not told your passwords or codes.")
	if name := w.loginName(); w.keep.Checked && logins.CheckName(name) != nil {
		hint, text = smallFont.in(theme.ColorNameError), say.Text("A name is up to 64 of a-z, 0-9, - and _.")
	} else if w.keep.Checked {
		text = say.Text("Replaces any login of that name. For tasks to start signed in, add [logins.%s] to the policy %s.", name, short(w.question.asked.Workspace))
	}
	p.text(hint, hint.head(text, width-2*liveMargin), liveMargin, y+72)
}
