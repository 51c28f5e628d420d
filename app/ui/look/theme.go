// Package look is how the app is drawn: its colours, and the few pieces that screens are
// made of. Whatever text it is given stays text.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Colours of our own, beside those that Fyne names.
const (
	ColorMuted     fyne.ThemeColorName = "gatehouse.muted"
	ColorRaised    fyne.ThemeColorName = "gatehouse.raised"
	ColorCard      fyne.ThemeColorName = "gatehouse.card"
	ColorSidebar   fyne.ThemeColorName = "gatehouse.sidebar"
	ColorOutside   fyne.ThemeColorName = "gatehouse.outside" // marks text that is not Gatehouse's
	ColorOutsideBg fyne.ThemeColorName = "gatehouse.outsideBackground"
	ColorChosen    fyne.ThemeColorName = "gatehouse.chosen"
	ColorLink      fyne.ThemeColorName = "gatehouse.link"
	ColorGoodBg    fyne.ThemeColorName = "gatehouse.goodBackground"
	ColorBadBg     fyne.ThemeColorName = "gatehouse.badBackground"
)

// The colours of a chart's series, after Okabe and Ito's, which the colour-blind can tell apart.
const (
	ColorSeries1 fyne.ThemeColorName = "gatehouse.series1"
	ColorSeries2 fyne.ThemeColorName = "gatehouse.series2"
	ColorSeries3 fyne.ThemeColorName = "gatehouse.series3"
	ColorSeries4 fyne.ThemeColorName = "gatehouse.series4"
	ColorSeries5 fyne.ThemeColorName = "gatehouse.series5"
	ColorSeries6 fyne.ThemeColorName = "gatehouse.series6"
)

// palette gives each colour for the light variant and the dark one.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xf6f7f9, 0x1b1d22},
	theme.ColorNameOverlayBackground:   {0xf6f7f9, 0x22252b},
	theme.ColorNameMenuBackground:      {0xffffff, 0x2b2e36},
	theme.ColorNameForeground:          {0x171a21, 0xeceef2},
	theme.ColorNamePrimary:             {0x2f5fd0, 0x3b6ce0},
	theme.ColorNameForegroundOnPrimary: {0xffffff, 0xffffff},
	theme.ColorNameButton:              {0xe3e6ec, 0x33373f},
	theme.ColorNameDisabledButton:      {0xeceef2, 0x25282e},
	theme.ColorNameInputBackground:     {0xffffff, 0x121317},
	theme.ColorNameInputBorder:         {0xbcc3ce, 0x4d5361},
	theme.ColorNameSeparator:           {0xe3e6ec, 0x33373f},
	theme.ColorNameDisabled:            {0x9aa1ad, 0x6b7280},
	theme.ColorNamePlaceHolder:         {0x6b7280, 0x8b93a1},
	theme.ColorNameHyperlink:           {0x234aa8, 0xa9c2ff},
	theme.ColorNameError:               {0xb42318, 0xff8b80},
	theme.ColorNameForegroundOnError:   {0xffffff, 0x1b1d22},
	theme.ColorNameSuccess:             {0x16703c, 0x6fd69a},
	theme.ColorNameWarning:             {0x8a5300, 0xf5b94f},
	ColorRaised:                        {0xffffff, 0x2b2e36},
	ColorMuted:                         {0x5a6372, 0xa2a9b6},
	ColorCard:                          {0xffffff, 0x23262d},
	ColorSidebar:                       {0xebedf2, 0x15171b},
	ColorOutside:                       {0x8a5300, 0xf5b94f},
	ColorOutsideBg:                     {0xfff7e6, 0x2e2615},
	ColorChosen:                        {0xdde7fc, 0x223152},
	ColorLink:                          {0x234aa8, 0xa9c2ff},
	ColorGoodBg:                        {0xe3f5ea, 0x173323},
	ColorSeries1:                       {0x0072b2, 0x3d8fd1},
	ColorSeries2:                       {0xe69f00, 0xe69f00},
	ColorSeries3:                       {0x009e73, 0x1fb58a},
	ColorSeries4:                       {0xcc79a7, 0xd98cb6},
	ColorSeries5:                       {0x7cc7f0, 0xa8dcf7},
	ColorSeries6:                       {0x4b5260, 0x6b7280},
	ColorBadBg:                         {0xfde9e7, 0x3d1f1d},
}

// SizeMono is for monospace text. At 12, Fyne cuts off its underscores.
const SizeMono fyne.ThemeSizeName = "gatehouse.mono"

const monoSize = 12.5

var sizes = map[fyne.ThemeSizeName]float32{
	SizeMono: monoSize,

	theme.SizeNameText: 13.5, theme.SizeNameCaptionText: 12, theme.SizeNameSubHeadingText: 15, theme.SizeNameHeadingText: 21,
	theme.SizeNameInputRadius: 7, theme.SizeNameSelectionRadius: 7, theme.SizeNameScrollBar: 10, theme.SizeNameInlineIcon: 18,
}

// Variant is light, dark, or whichever the system is.
type Variant string

// The variants.
const (
	System Variant = ""
	Light  Variant = "light"
	Dark   Variant = "dark"
)

// Theme returns Fyne's theme in Gatehouse's colours.
func Theme(variant Variant) fyne.Theme { return ours{theme.DefaultTheme(), variant} }

type ours struct {
	fyne.Theme
	variant Variant
}

func (o ours) Color(name fyne.ThemeColorName, system fyne.ThemeVariant) color.Color {
	// With no preference Fyne's own colours would be dark, beside our light ones.
	variant, column := theme.VariantLight, 0
	if o.variant == Dark || o.variant == System && system == theme.VariantDark {
		variant, column = theme.VariantDark, 1
	}
	pair, ok := palette[name]
	if !ok {
		return o.Theme.Color(name, variant)
	}
	rgb := pair[column]
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

func (o ours) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return o.Theme.Size(name)
}
