package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// Tone is the colour of a piece of news: its text and what is behind that.
type Tone struct{ Text, Fill fyne.ThemeColorName }

// The tones.
var (
	Neutral = Tone{ColorMuted, theme.ColorNameButton}
	Info    = Tone{ColorLink, ColorChosen}
	Good    = Tone{theme.ColorNameSuccess, ColorGoodBg}
	Caution = Tone{ColorOutside, ColorOutsideBg}
	Bad     = Tone{theme.ColorNameError, ColorBadBg}
)

// Badge is a word or two on a coloured pill.
func Badge(tone Tone, text string) fyne.CanvasObject {
	pill := NewPill()
	pill.Set(tone, text)
	return pill.Container
}

// Pill is a Badge that can change.
type Pill struct {
	*fyne.Container
	face  *Face
	label *Label
}

// NewPill returns a pill with no text.
func NewPill() Pill {
	p := Pill{face: NewFace("", "", 9), label: newLabel("", theme.SizeNameCaptionText, "", fyne.TextStyle{Bold: true}).Word()}
	p.Container = container.NewStack(p.face, Pad(8, 2, p.label))
	return p
}

// Set changes the pill, and hides it if there is no text. What holds it must then be refreshed.
func (p Pill) Set(tone Tone, text string) {
	p.face.Fill, p.Hidden = tone.Fill, text == ""
	p.label.In(tone.Text).Set(text)
}

// Banner is a message across the screen, with what can be done about it.
func Banner(tone Tone, text string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	return container.NewStack(NewFace(tone.Fill, "", 8), Pad(14, 10, Row(Text(text).In(tone.Text), actions...)))
}

// Meter is a bar that is filled to a fraction, and changes colour as it nears its end.
func Meter(fraction float64) fyne.CanvasObject {
	fill := theme.ColorNamePrimary
	switch {
	case fraction >= 1:
		fill = theme.ColorNameError
	case fraction >= 0.8:
		fill = theme.ColorNameWarning
	}
	filled := NewFace(fill, "", meterHeight/2)
	filled.Hidden = !(fraction > 0)
	return container.New(meterLayout(min(fraction, 1)), NewFace(theme.ColorNameButton, "", meterHeight/2), filled)
}

const meterHeight = 8

type meterLayout float32

func (meterLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(60, meterHeight) }

func (m meterLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(fyne.NewSize(size.Width, meterHeight))
	objects[1].Resize(fyne.NewSize(max(meterHeight, size.Width*float32(m)), meterHeight))
}
