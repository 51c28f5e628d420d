package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Colours of our own, beside those that Fyne names.
const (
	colorMuted     fyne.ThemeColorName = "gatehouse.muted"
	colorRaised    fyne.ThemeColorName = "gatehouse.raised"
	colorCard      fyne.ThemeColorName = "gatehouse.card"
	colorOutside   fyne.ThemeColorName = "gatehouse.outside" // marks text that is not Gatehouse's
	colorOutsideBg fyne.ThemeColorName = "gatehouse.outsideBackground"
	colorChosen    fyne.ThemeColorName = "gatehouse.chosen"
	colorLink      fyne.ThemeColorName = "gatehouse.link"
)

// palette gives each colour for the light variant and the dark one.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xf6f7f9, 0x1b1d22},
	theme.ColorNameForeground:          {0x171a21, 0xeceef2},
	theme.ColorNamePrimary:             {0x2f5fd0, 0x3b6ce0},
	theme.ColorNameForegroundOnPrimary: {0xffffff, 0xffffff},
	theme.ColorNameButton:              {0xe3e6ec, 0x2b2e36},
	colorRaised:                        {0xffffff, 0x2b2e36},
	theme.ColorNameInputBorder:         {0xcfd4dc, 0x434854},
	theme.ColorNameDisabled:            {0x9aa1ad, 0x6b7280},
	theme.ColorNameError:               {0xb42318, 0xff8b80},
	colorMuted:                         {0x5a6372, 0xa2a9b6},
	colorCard:                          {0xffffff, 0x121317},
	colorOutside:                       {0x8a5300, 0xf5b94f},
	colorOutsideBg:                     {0xfff7e6, 0x262014},
	colorChosen:                        {0xe4ecfd, 0x223152},
	colorLink:                          {0x234aa8, 0xa9c2ff},
}

// look is Fyne's theme in Gatehouse's colours.
type look struct{ fyne.Theme }

func newLook() look { return look{theme.DefaultTheme()} }

func (l look) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	// With no preference Fyne's own colours would be dark, beside our light ones.
	if variant != theme.VariantDark {
		variant = theme.VariantLight
	}
	pair, ok := palette[name]
	if !ok {
		return l.Theme.Color(name, variant)
	}
	rgb := pair[0]
	if variant == theme.VariantDark {
		rgb = pair[1]
	}
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}
