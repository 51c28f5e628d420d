package question

import (
	"slices"

	"fyne.io/fyne/v2"

	"gatehouse/app/ask"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

const (
	formWidth    = 640
	margin       = 22
	innerWidth   = formWidth - 2*margin
	titleLeft    = margin + 58
	lineHeight   = 21
	gap          = 10
	minReader    = readerTop + 3*rowHeight + readerBelow
	bannerHeight = lineHeight + 2*gap // a second line takes the room of a fact's
)

// formSize depends on the kind of question, and never on its text.
func formSize(q *question) fyne.Size {
	height := q.kind.height + q.answersHeight()
	for _, fact := range q.Facts {
		if q.kind.boxless && isBanner(fact) {
			height += bannerHeight
		}
	}
	return fyne.NewSize(formWidth, height)
}

func isBanner(fact ask.Fact) bool { return fact.Role == ask.Notice || fact.Role == ask.Warning }

// form lays out a question. The buttons hang from the bottom edge, the words from the
// top, and the reader takes what is between.
type form struct {
	sheet
	reader            *reader
	allow, deny, stop *button
	clear             *button
	scopes            []*button
	choose            func(scope int)

	question *question
	title    []string
	figures  []figure
	facts    []fittedFact
	indent   float32    // of the facts' values
	meanings [][]string // of each scope
	scope    int
	more     int
	code     []rune // typed so far, if the question asks for one
}

type fittedFact struct {
	label string
	lines []string
}

func newForm(allow, deny, stop, forget func(), choose func(scope int)) *form {
	f := &form{
		reader: newReader(),
		allow:  newButton("", disabledButton, allow),
		deny:   newButton("", defaultButton, deny),
		stop:   newButton(say.Text("Stop task"), dangerButton, stop),
		clear:  newButton("", disabledButton, forget),
		choose: choose,
	}
	f.setUp(f, f.drawQuestion)
	return f
}

// load fits a question's words to their places. What has to be cut there is added in
// full to the reader.
func (f *form) load(q *question) {
	f.question, f.figures, f.facts, f.meanings, f.scopes, f.code = q, nil, nil, nil, nil, nil
	f.reader.passages, f.reader.top = slices.Clone(q.passages), 0
	f.reader.ofFile = q.asked.Edit != nil
	if len(q.asked.Requests) == 1 && q.routes[0].isWhole() {
		f.reader.passages = q.routes[0].leaveOut(f.reader.passages)
	}
	f.loadTitle()
	f.loadFacts(f.loadFigures())
	for i, option := range q.Scopes {
		f.meanings = append(f.meanings, f.fit(smallFont, option.Label, option.Meaning, innerWidth, 2))
		f.scopes = append(f.scopes, newButton(option.Label, plainButton, func() { f.choose(i) }))
	}
	f.setScope(0)
}

// loadTitle cuts a long title in the middle, since its end says where something goes.
func (f *form) loadTitle() {
	const width = formWidth - titleLeft - margin
	title := f.question.Title
	f.title = f.fit(titleFont, say.Text("Question"), title, width, 2)
	if len(f.title) == 2 && f.title[0]+f.title[1] != title {
		f.title[1] = titleFont.tail(title[len(f.title[0]):], width)
	}
}

// loadFigures returns the facts that no figure shows.
func (f *form) loadFigures() (rest []ask.Fact) {
	const maxBanners = 2
	q := f.question
	for _, fact := range q.Facts {
		switch {
		case isBanner(fact) && len(f.figures) < maxBanners:
			f.figures = append(f.figures, banner(fact, f.fit(bodyFont, fact.Label, fact.Value, innerWidth-46, 2)))
		case fact.Role == ask.Metered, fact.Role == ask.Address && showsOrigin(q.routes, fact.Value):
		default:
			rest = append(rest, fact)
		}
	}
	if q.asked.Flow != nil {
		f.figures = append(f.figures, flowFigure(q.asked.Flow))
	}
	switch {
	case len(q.routes) > 0:
		f.figures = append(f.figures, routesFigure(q.routes))
	case len(q.Meters) > 0:
		f.figures = append(f.figures, metersFigure(q.Meters))
	case len(q.asked.Files) > 0:
		f.figures = append(f.figures, filesFigure(q.asked.Files, q.asked.Kind == guard.KindExport))
	case q.asked.Edit != nil:
		f.figures = append(f.figures, addsFigure(q.asked.Edit.Adds))
		if showsAdds(q.asked.Edit.Adds) {
			f.reader.passages = slices.DeleteFunc(f.reader.passages, func(p passage) bool { return p.List })
		}
	}
	return rest
}

func (f *form) figuresTop() float32 { return 50 + 24*float32(len(f.title)) }

// factRoom returns how many lines there are for facts.
func (f *form) factRoom() int {
	room := f.readerBottom() - f.figuresTop()
	for _, figure := range f.figures {
		room -= figure.height + gap
	}
	if !f.question.kind.boxless {
		room -= minReader + gap
	}
	return max(1, min(8, int(room/lineHeight)))
}

func (f *form) loadFacts(facts []ask.Fact) {
	room := f.factRoom()
	var rest []ask.Fact
	if len(facts) > room {
		facts, rest = facts[:room-1], facts[room-1:]
		room--
	}
	f.indent = 64
	for _, fact := range facts {
		f.indent = max(f.indent, labelFont.width(fact.Label)+14)
	}
	spare := room - len(facts)
	for _, fact := range facts {
		limit := 1 + min(1, spare)
		if fact.Role == ask.Asker { // a client's name is not to take the room of the reason
			limit = 1
		}
		lines := f.fit(bodyFont, fact.Label, fact.Value, innerWidth-f.indent, limit)
		spare -= len(lines) - 1
		f.facts = append(f.facts, fittedFact{fact.Label, lines})
	}
	for _, fact := range rest {
		f.addToReader(fact.Label, fact.Value)
	}
	if len(rest) > 0 {
		f.facts = append(f.facts, fittedFact{"", []string{say.Text("And %d more, at the end of the box", len(rest))}})
	}
}

func (f *form) fit(font font, label, text string, width float32, limit int) []string {
	if f.question.kind.boxless {
		lines, _ := font.fit(text, width, limit, "…")
		return lines
	}
	lines, cut := font.fit(text, width, limit, cutMark())
	if cut {
		f.addToReader(say.Text("%s, in full", label), text)
	}
	return lines
}

func (f *form) addToReader(label, text string) {
	f.reader.passages = append(f.reader.passages, newPassage(ask.Section{Label: label, Text: text}))
}

func (f *form) setMore(more int) {
	if more != f.more {
		f.more = more
		f.Refresh()
	}
}

func (f *form) readerBottom() float32 {
	return formSize(f.question).Height - footerHeight - f.question.answersHeight() - 12
}

func (f *form) drawQuestion(p *pen, size fyne.Size) {
	if f.question == nil {
		return
	}
	kind := f.question.kind
	kind.drawIcon(p, margin, 18, 44)
	p.text(headingFont.in(kind.tone.Text), kind.name, titleLeft, 17)
	drawMore(p, f.more, formWidth-margin, 12)
	for i, line := range f.title {
		p.text(titleFont, line, titleLeft, float32(35+24*i))
	}
	y := f.figuresTop()
	for _, figure := range f.figures {
		figure.draw(p, y)
		y += figure.height + gap
	}
	for _, fact := range f.facts {
		p.text(labelFont, fact.label, margin, y)
		for _, line := range fact.lines {
			p.text(bodyFont, line, margin+f.indent, y)
			y += lineHeight
		}
	}
	if len(f.reader.passages) > 0 {
		p.place(f.reader, margin, y+gap, innerWidth, f.readerBottom()-y-gap)
	}
	f.drawAnswers(p, size.Height-footerHeight)
}
