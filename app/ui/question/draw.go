package question

import (
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// A sheet is a widget that draws itself anew, at places that it works out from its own
// size. Unlike with Fyne's layouts, no content can make it grow or move what is beside it.
type sheet struct {
	widget.BaseWidget
	draw    func(*pen, fyne.Size)
	content *fyne.Container
}

// setUp ties the sheet to the widget that embeds it.
func (s *sheet) setUp(owner fyne.Widget, draw func(*pen, fyne.Size)) {
	s.draw, s.content = draw, container.NewWithoutLayout()
	s.ExtendBaseWidget(owner)
}

func (s *sheet) CreateRenderer() fyne.WidgetRenderer { return sheetRenderer{s} }

type sheetRenderer struct{ *sheet }

func (r sheetRenderer) Layout(size fyne.Size) {
	var p pen
	if !size.IsZero() {
		r.draw(&p, size)
	}
	r.content.Objects = p.objects
	r.content.Resize(size)
}

func (r sheetRenderer) Refresh() {
	r.Layout(r.Size())
	r.content.Refresh()
}

func (r sheetRenderer) MinSize() fyne.Size           { return fyne.Size{} }
func (r sheetRenderer) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{r.content} }
func (r sheetRenderer) Destroy()                     {}

// A font is a size, style and colour of text.
type font struct {
	size  float32
	style fyne.TextStyle
	color fyne.ThemeColorName
}

var (
	titleFont   = font{17.5, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	bodyFont    = font{13.5, fyne.TextStyle{}, theme.ColorNameForeground}
	labelFont   = font{13.5, fyne.TextStyle{}, look.ColorMuted}
	smallFont   = font{12, fyne.TextStyle{}, look.ColorMuted}
	headingFont = font{12, fyne.TextStyle{Bold: true}, look.ColorMuted}
	markFont    = font{12, fyne.TextStyle{Bold: true}, look.ColorOutside}
	noticeFont  = font{12, fyne.TextStyle{Bold: true}, look.ColorLink}
	keysFont    = font{11, fyne.TextStyle{}, look.ColorMuted}
	strongFont  = font{13.5, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	hostFont    = font{15.5, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	addressFont = font{15.5, fyne.TextStyle{}, look.ColorMuted}
	outsideFont = font{14, fyne.TextStyle{Monospace: true}, theme.ColorNameForeground}
)

func (f font) in(color fyne.ThemeColorName) font {
	f.color = color
	return f
}

// maxMeasured is more bytes than any line holds, so that the rest need not be measured.
const maxMeasured = 800

func (f font) width(text string) float32 { return fyne.MeasureText(text, f.size, f.style).Width }

// fitting returns how many of the runes fit the width when followed by suffix.
func (f font) fitting(runes []rune, suffix string, width float32) int {
	return sort.Search(len(runes), func(n int) bool { return f.width(string(runes[:n+1])+suffix) > width })
}

// cutMark ends a text that has no room where it stands.
func cutMark() string { return say.Text("… (in full in the box)") }

// fit breaks text into at most limit lines. If it has to cut, the last ends in mark.
func (f font) fit(text string, width float32, limit int, mark string) (lines []string, cut bool) {
	for text != "" {
		runes := []rune(plain.Prefix(text, maxMeasured))
		runes = runes[:min(len(runes), maxMeasured/4)]
		line := string(runes)
		if line == text && f.width(line) <= width {
			return append(lines, line), false
		}
		if len(lines) == limit-1 {
			return append(lines, string(runes[:f.fitting(runes, mark, width)])+mark), true
		}
		line = string(runes[:max(1, f.fitting(runes, "", width))])
		if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
			line = line[:space+1]
		}
		lines, text = append(lines, line), text[len(line):]
	}
	return lines, false
}

// head returns as much of the start of text as fits one line.
func (f font) head(text string, width float32) string {
	if runes := []rune(text); f.width(text) > width {
		return string(runes[:f.fitting(runes, "…", width)]) + "…"
	}
	return text
}

// tail returns as much of the end of text as fits one line. The end of a host says whose it is.
func (f font) tail(text string, width float32) string {
	end := strings.ToValidUTF8(text[max(0, len(text)-maxMeasured):], "")
	if runes := []rune(end); end != text || f.width(end) > width {
		return "…" + string(runes[sort.Search(len(runes), func(n int) bool { return f.width("…"+string(runes[n:])) <= width }):])
	}
	return text
}

// A pen collects what a sheet draws.
type pen struct{ objects []fyne.CanvasObject }

func (p *pen) place(o fyne.CanvasObject, x, y, width, height float32) {
	o.Move(fyne.NewPos(x, y))
	o.Resize(fyne.NewSize(width, height))
	p.objects = append(p.objects, o)
}

func (p *pen) text(f font, text string, x, y float32) {
	t := &canvas.Text{Text: text, TextSize: f.size, TextStyle: f.style, Color: theme.Color(f.color)}
	size := t.MinSize()
	p.place(t, x, y, size.Width, size.Height)
}

// textBefore draws text that ends at x.
func (p *pen) textBefore(f font, text string, x, y float32) { p.text(f, text, x-f.width(text), y) }

// textAround draws text whose middle is at x.
func (p *pen) textAround(f font, text string, x, y float32) { p.text(f, text, x-f.width(text)/2, y) }

func (p *pen) box(fill fyne.ThemeColorName, radius, x, y, width, height float32) *canvas.Rectangle {
	r := &canvas.Rectangle{FillColor: theme.Color(fill), CornerRadius: radius}
	p.place(r, x, y, width, height)
	return r
}

func (p *pen) card(x, y, width, height float32) {
	p.box(theme.ColorNameInputBorder, 8, x, y, width, height)
	p.box(look.ColorCard, 7, x+1, y+1, width-2, height-2)
}

func (p *pen) icon(icon fyne.Resource, color fyne.ThemeColorName, x, y, size float32) {
	p.place(canvas.NewImageFromResource(theme.NewColoredResource(icon, color)), x, y, size, size)
}

// badgeBefore draws a badge that ends at x, and returns its width.
func (p *pen) badgeBefore(tone look.Tone, text string, x, y float32) float32 {
	width := headingFont.width(text) + 16
	p.box(tone.Fill, 9, x-width, y, width, 20)
	p.text(headingFont.in(tone.Text), text, x-width+8, y+2)
	return width
}
