package chat

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
)

const (
	leading = 3
	// longWord is the length from which a word is broken without being measured whole.
	longWord = 200
)

// prose is styled text that wraps, even inside a word, so that no text can widen it or leave it.
type prose struct {
	widget.BaseWidget
	spans []chat.Span
	size  float32
	color fyne.ThemeColorName
	right bool
	// follow is given the address of a link that is tapped.
	follow func(address string)

	width   float32 // that the runs were wrapped to
	runs    []run
	objects []fyne.CanvasObject
	height  float32
}

// A run is the part of a span that is on one line.
type run struct {
	chat.Span
	line     int
	x, width float32
	text     *canvas.Text
}

func newProse(spans ...chat.Span) *prose {
	p := &prose{spans: spans, size: theme.TextSize(), color: theme.ColorNameForeground}
	p.ExtendBaseWidget(p)
	return p
}

func (p *prose) textOf(span chat.Span, words string) *canvas.Text {
	text := &canvas.Text{Text: words, TextSize: p.size, TextStyle: fyne.TextStyle{Bold: span.Bold, Italic: span.Italic, Monospace: span.Mono}}
	if span.Mono {
		text.TextSize--
	}
	return text
}

// pen is where the next word goes.
type pen struct {
	*prose
	line int
	x    float32
	span chat.Span
	open bool // the last run can take the word
}

func (p *pen) measure(word string) float32 { return p.textOf(p.span, word).MinSize().Width }

func (p *pen) newLine() { p.line, p.x, p.open = p.line+1, 0, false }

func (p *pen) word(word string) {
	if len(word) < longWord {
		if inked := p.measure(strings.TrimRight(word, " ")); inked <= p.width {
			p.write(word, inked)
			return
		}
	}
	for _, letter := range word {
		p.write(string(letter), p.measure(string(letter)))
	}
}

func (p *pen) write(word string, inked float32) {
	if p.x > 0 && inked > 0 && p.x+inked > p.width {
		p.newLine()
	}
	if !p.open {
		p.runs, p.open = append(p.runs, run{Span: p.span, line: p.line, x: p.x}), true
	}
	last := &p.runs[len(p.runs)-1]
	last.Text += word
	p.x += p.measure(word)
	last.width = p.x - last.x
}

func (p *prose) wrap(width float32) {
	if width == p.width || width <= 0 {
		return
	}
	p.width, p.runs = width, nil
	at := pen{prose: p}
	for _, span := range p.spans {
		at.span, at.span.Text, at.open = span, "", false
		for line := range strings.Lines(strings.ReplaceAll(span.Text, "\t", "    ")) {
			line, ends := strings.CutSuffix(line, "\n")
			for word := range strings.SplitAfterSeq(line, " ") {
				if word != "" {
					at.word(word)
				}
			}
			if ends {
				at.newLine()
			}
		}
	}
	p.place()
}

func (p *prose) place() {
	tall := p.textOf(chat.Span{}, "M").MinSize().Height
	p.objects, p.height = nil, tall
	ends := map[int]float32{}
	for _, run := range p.runs {
		ends[run.line] = run.x + run.width
	}
	for i, run := range p.runs {
		text := p.textOf(run.Span, run.Text)
		var object fyne.CanvasObject = text
		if p.runs[i].text = text; run.Link != "" {
			object = newSpot(text, func() { p.follow(run.Link) })
		}
		at := fyne.NewPos(run.x, float32(run.line)*(tall+leading))
		if p.right {
			at.X += max(0, p.width-ends[run.line])
		}
		object.Move(at)
		object.Resize(fyne.NewSize(run.width, tall))
		p.objects, p.height = append(p.objects, object), at.Y+tall
	}
	p.paint()
}

func (p *prose) paint() {
	for _, run := range p.runs {
		if run.text.Color = theme.Color(p.color); run.Link != "" {
			run.text.Color = theme.Color(theme.ColorNameHyperlink)
		}
	}
}

func (p *prose) CreateRenderer() fyne.WidgetRenderer { return proseRenderer{p} }

type proseRenderer struct{ p *prose }

func (r proseRenderer) Destroy()                     {}
func (r proseRenderer) Layout(size fyne.Size)        { r.p.wrap(size.Width) }
func (r proseRenderer) MinSize() fyne.Size           { return fyne.NewSize(0, r.p.height) }
func (r proseRenderer) Objects() []fyne.CanvasObject { return r.p.objects }

func (r proseRenderer) Refresh() {
	r.p.paint()
	for _, object := range r.p.objects {
		object.Refresh()
	}
}
