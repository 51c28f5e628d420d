package question

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ask"
)

const (
	formWidth    = 640
	margin       = 22
	innerWidth   = formWidth - 2*margin
	factsTop     = 84
	factIndent   = 76
	lineHeight   = 21
	buttonHeight = 38
	footerHeight = 88 // the buttons and their keys
	scopesHeight = 78
	clearHeight  = 44
	minReader    = readerTop + 3*rowHeight + readerBelow
)

// formSize depends on the kind of question, and never on the length of its text.
func formSize(q *question) fyne.Size {
	if len(q.passages) == 0 && len(q.Scopes) < 2 && !q.Code {
		return fyne.NewSize(formWidth, 380)
	}
	return fyne.NewSize(formWidth, 640+q.clearRoom())
}

// clearRoom is the height of the row for "This is a new conversation".
func (q *question) clearRoom() float32 {
	if q.CanClear {
		return clearHeight
	}
	return 0
}

// form lays out a question. The buttons hang from the bottom edge, the words from the
// top, and the reader takes what is between.
type form struct {
	sheet
	icon              *canvas.Image
	reader            *reader
	allow, deny, stop *button
	clear             *button
	scopes            []*button
	choose            func(scope int)

	question *question
	title    []string
	facts    []fittedFact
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
		icon:   canvas.NewImageFromResource(theme.QuestionIcon()),
		reader: newReader(),
		allow:  newButton("", disabledButton, allow),
		deny:   newButton("", defaultButton, deny),
		stop:   newButton("Stop task", dangerButton, stop),
		clear:  newButton(ask.ClearLabel, disabledButton, forget),
		choose: choose,
	}
	f.setUp(f, f.drawQuestion)
	return f
}

// load fits a question's words to their places. What has to be cut there is added in
// full to the reader.
func (f *form) load(q *question) {
	f.question, f.facts, f.meanings, f.scopes, f.code = q, nil, nil, nil, nil
	f.reader.passages, f.reader.top = slices.Clone(q.passages), 0
	f.title = f.fit(titleFont, "Question", q.Title, innerWidth-56, 2)
	f.loadFacts(q.Facts)
	for i, option := range q.Scopes {
		f.meanings = append(f.meanings, f.fit(smallFont, option.Label, option.Meaning, innerWidth, 2))
		f.scopes = append(f.scopes, newButton(option.Label, plainButton, func() { f.choose(i) }))
	}
	f.setScope(0)
}

func (f *form) loadFacts(facts []ask.Fact) {
	room := min(8, int((f.readerBottom(formSize(f.question))-minReader-factsTop-10)/lineHeight))
	var rest []ask.Fact
	if len(facts) > room {
		facts, rest = facts[:room-1], facts[room-1:]
		room--
	}
	spare := room - len(facts)
	for _, fact := range facts {
		lines := f.fit(bodyFont, fact.Label, fact.Value, innerWidth-factIndent, 1+min(1, spare))
		spare -= len(lines) - 1
		f.facts = append(f.facts, fittedFact{fact.Label, lines})
	}
	for _, fact := range rest {
		f.addToReader(fact.Label, fact.Value)
	}
	if len(rest) > 0 {
		f.facts = append(f.facts, fittedFact{"And", []string{fmt.Sprintf("%d more, at the end of the box", len(rest))}})
	}
}

func (f *form) fit(font font, label, text string, width float32, limit int) []string {
	lines, cut := font.fit(text, width, limit)
	if cut {
		f.addToReader(label+", in full", text)
	}
	return lines
}

func (f *form) addToReader(label, text string) {
	f.reader.passages = append(f.reader.passages, newPassage(ask.Section{Label: label, Text: text}))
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

func (f *form) setMore(more int) {
	if more != f.more {
		f.more = more
		f.Refresh()
	}
}

// allowLabel repeats the scope, so that the button itself says how far the yes reaches.
func (f *form) allowLabel() string {
	if len(f.scopes) < 2 {
		return f.question.Yes
	}
	return f.question.Yes + " " + strings.ToLower(f.question.Scopes[f.scope].Label)
}

func (f *form) readerBottom(size fyne.Size) float32 {
	if len(f.question.Scopes) < 2 && !f.question.Code {
		return size.Height - footerHeight - f.question.clearRoom() - 14
	}
	return size.Height - footerHeight - scopesHeight - f.question.clearRoom() - 14
}

func (f *form) drawQuestion(p *pen, size fyne.Size) {
	if f.question == nil {
		return
	}
	p.place(f.icon, margin, 22, 44, 44)
	for i, line := range f.title {
		p.text(titleFont, line, margin+56, float32(44-13*len(f.title)+25*i))
	}
	y := float32(factsTop)
	for _, fact := range f.facts {
		p.text(labelFont, fact.label, margin, y)
		for _, line := range fact.lines {
			p.text(bodyFont, line, margin+factIndent, y)
			y += lineHeight
		}
	}
	if len(f.reader.passages) > 0 {
		p.place(f.reader, margin, y+10, innerWidth, f.readerBottom(size)-y-10)
	}
	if len(f.scopes) > 1 {
		f.drawScopes(p, size.Height-footerHeight-scopesHeight-f.question.clearRoom())
	}
	if f.question.CanClear {
		f.drawClear(p, size.Height-footerHeight-clearHeight)
	}
	if f.question.Code {
		f.drawCode(p, size.Height-footerHeight-scopesHeight)
	}
	f.drawFooter(p, size.Height-footerHeight)
}

func (f *form) drawScopes(p *pen, y float32) {
	const width, gap = 116, 6
	for i, b := range f.scopes {
		p.place(b, float32(margin+i*(width+gap)), y, width, 30)
	}
	p.textBefore(smallFont, fmt.Sprintf("%s+1 to %d", shortcutKey(), len(f.scopes)), formWidth-margin, y+7)
	for i, line := range f.meanings[f.scope] {
		p.text(smallFont, line, margin, y+36+float32(17*i))
	}
}

func (f *form) drawClear(p *pen, y float32) {
	const width = 208
	p.place(f.clear, margin, y, width, 32)
	p.text(smallFont, ask.ClearMeaning, margin+width+12, y-1)
	p.text(smallFont, shortcutKey()+"+Shift+9", margin+width+12, y+16)
}

func (f *form) drawFooter(p *pen, y float32) {
	const allowWidth, denyWidth, stopWidth, gap = 164, 132, 116, 10
	p.box(theme.ColorNameInputBorder, 0, 0, y, formWidth, 1)
	put := func(b *button, keys string, x, width float32) {
		p.place(b, x, y+16, width, buttonHeight)
		hint := smallFont
		hint.size = 11
		p.text(hint, keys, x+(width-hint.width(keys))/2, y+22+buttonHeight)
	}
	const denyLeft = formWidth - margin - allowWidth - gap - denyWidth
	if f.question.CanStop {
		put(f.stop, shortcutKey()+"+Shift+Backspace", margin, stopWidth)
	}
	put(f.deny, "Esc", denyLeft, denyWidth)
	allowHint := shortcutKey() + "+Shift+Enter"
	if f.question.Code {
		allowHint = "Enter"
	}
	put(f.allow, allowHint, formWidth-margin-allowWidth, allowWidth)
	if f.more > 0 {
		p.textBefore(noticeFont, fmt.Sprintf("%d more waiting", f.more), denyLeft-16, y+27)
	}
}
