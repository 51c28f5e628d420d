package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/internal/plain"
)

// maxText bounds a label, since Fyne lays out all of a text at every change of size.
const maxText = 4000

// Label is text with no padding of its own. It wraps, unless it is made a Line or a Word.
type Label struct {
	widget.BaseWidget
	rich    *widget.RichText
	segment *widget.TextSegment
	text    string
}

func newLabel(text string, size fyne.ThemeSizeName, color fyne.ThemeColorName, style fyne.TextStyle) *Label {
	l := &Label{segment: &widget.TextSegment{Style: widget.RichTextStyle{Inline: true, SizeName: size, ColorName: color, TextStyle: style}}}
	l.rich = &widget.RichText{Segments: []widget.RichTextSegment{l.segment}, Wrapping: fyne.TextWrapWord, Scroll: fyne.ScrollNone}
	l.ExtendBaseWidget(l)
	l.take(text)
	return l
}

// Title names a screen.
func Title(text string) *Label {
	return newLabel(text, theme.SizeNameHeadingText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
}

// Heading names a part of a screen.
func Heading(text string) *Label {
	return newLabel(text, theme.SizeNameSubHeadingText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
}

// Strong names one thing in a list.
func Strong(text string) *Label {
	return newLabel(text, theme.SizeNameText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
}

// Text is ordinary text.
func Text(text string) *Label {
	return newLabel(text, theme.SizeNameText, theme.ColorNameForeground, fyne.TextStyle{})
}

// Note is a smaller, fainter remark.
func Note(text string) *Label {
	return newLabel(text, theme.SizeNameCaptionText, ColorMuted, fyne.TextStyle{})
}

// Mono is for addresses, rules and paths.
func Mono(text string) *Label {
	return newLabel(text, SizeMono, theme.ColorNameForeground, fyne.TextStyle{Monospace: true})
}

// Line keeps the label to one line, which ends in an ellipsis if there is no room.
func (l *Label) Line() *Label {
	l.rich.Wrapping, l.rich.Truncation = fyne.TextWrapOff, fyne.TextTruncateEllipsis
	l.take(l.text)
	return l
}

// Word makes the label as wide as its text, which must be short.
func (l *Label) Word() *Label {
	l.rich.Wrapping = fyne.TextWrapOff
	l.take(l.text)
	return l
}

// Centred centres the text.
func (l *Label) Centred() *Label {
	l.segment.Style.Alignment = fyne.TextAlignCenter
	return l
}

// In colours the text. Once the label is on screen, Refresh shows that.
func (l *Label) In(color fyne.ThemeColorName) *Label {
	l.segment.Style.ColorName = color
	return l
}

// Set changes the text.
func (l *Label) Set(text string) {
	if text != l.text {
		l.take(text)
		l.Refresh()
	}
}

func (l *Label) take(text string) {
	if l.text = text; l.rich.Wrapping == fyne.TextWrapOff {
		l.segment.Text = plain.Line(plain.Clip(text, maxText/10))
	} else {
		l.segment.Text = plain.Text(plain.Clip(text, maxText))
	}
}

// String returns the text as it is shown.
func (l *Label) String() string { return l.segment.Text }

// CreateRenderer implements fyne.Widget.
func (l *Label) CreateRenderer() fyne.WidgetRenderer {
	inset := -theme.InnerPadding()
	return widget.NewSimpleRenderer(Pad(inset, inset, l.rich))
}
