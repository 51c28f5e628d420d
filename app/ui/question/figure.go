package question

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ask"
	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// A figure is the part of a dialog that is drawn for its kind, between the title and the facts.
type figure struct {
	height float32
	draw   func(p *pen, y float32)
}

const (
	cardInset = 14
	cardRow   = 26
	cardWidth = innerWidth - 2*cardInset
	cardLeft  = margin + cardInset
)

// card is a figure of equal rows on a raised face.
func card(rows int, height float32, drawRow func(p *pen, row int, y float32)) figure {
	whole := float32(rows)*height + 16
	return figure{whole, func(p *pen, y float32) {
		p.card(margin, y, innerWidth, whole)
		for row := range rows {
			drawRow(p, row, y+8+float32(row)*height)
		}
	}}
}

// list is a card that ends by counting the things that it has no room for.
func list(things, room int, drawRow func(p *pen, row int, y float32)) figure {
	return card(min(things, room), cardRow, func(p *pen, row int, y float32) {
		if things > room && row == room-1 {
			p.text(markFont, say.Text("And %d more, in the box", things-row), cardLeft, y+5)
		} else {
			drawRow(p, row, y)
		}
	})
}

func banner(fact ask.Fact, lines []string) figure {
	tone, icon := look.Info, theme.InfoIcon()
	if fact.Role == ask.Warning {
		tone, icon = look.Bad, theme.WarningIcon()
	}
	height := float32(len(lines))*lineHeight + 10
	return figure{height, func(p *pen, y float32) {
		p.box(tone.Fill, 8, margin, y, innerWidth, height)
		p.icon(icon, tone.Text, margin+10, y+6, 18)
		for i, line := range lines {
			p.text(bodyFont.in(tone.Text), line, margin+36, y+6+float32(i*lineHeight))
		}
	}}
}

func flowFigure(flow *guard.Flow) figure {
	const height, arrow = 58, 44
	const width = (innerWidth - arrow) / 2
	return figure{height, func(p *pen, y float32) {
		side := func(x float32, tone look.Tone, caption, name string) {
			p.box(tone.Fill, 8, x, y, width, height)
			p.text(headingFont.in(tone.Text), caption, x+cardInset, y+8)
			p.text(hostFont, name, x+cardInset, y+27)
		}
		const room = width - 2*cardInset
		side(margin, look.Info, say.Text("The agent has read"), hostFont.head(short(strings.Join(flow.Sources, ", ")), room))
		p.icon(theme.NavigateNextIcon(), theme.ColorNameError, margin+width+8, y+15, 28)
		side(margin+width+arrow, look.Bad, say.Text("It could end up at"), hostFont.tail(plain.Line(flow.Destination), room))
	}}
}

func metersFigure(meters []ask.Meter) figure {
	whole := float32(12)
	for _, meter := range meters {
		whole += meterHeight(meter)
	}
	return figure{whole, func(p *pen, y float32) {
		p.card(margin, y, innerWidth, whole)
		for _, meter := range meters {
			drawMeter(p, meter, y+10)
			y += meterHeight(meter)
		}
	}}
}

// meterHeight leaves the same gap under each meter, with or without a note.
func meterHeight(meter ask.Meter) float32 {
	if meter.Raised != "" {
		return 63
	}
	return 46
}

func drawMeter(p *pen, meter ask.Meter, y float32) {
	fill := theme.ColorNamePrimary
	p.text(strongFont, meter.Label, cardLeft, y+2)
	p.textBefore(bodyFont, meter.Text, cardLeft+cardWidth, y+2)
	if meter.Raised != "" {
		fill = theme.ColorNameWarning
		p.text(markFont, meter.Raised, cardLeft, y+35)
	}
	bar := func(color fyne.ThemeColorName, share float64) {
		if share > 0 {
			p.box(color, 4, cardLeft, y+24, max(8, cardWidth*float32(min(1, share))), 8)
		}
	}
	bar(theme.ColorNameButton, 1)
	bar(theme.ColorNameDisabled, meter.Used+meter.Next)
	bar(fill, meter.Used)
}

// filesFigure cuts a name at its start, since its end says what the file is. Those that
// replace a file come first, so that new ones cannot crowd them out.
func filesFigure(all []guard.ShownFile, exported bool) figure {
	var replacing, added []guard.ShownFile
	for _, file := range all {
		if file.Backup != "" {
			replacing = append(replacing, file)
		} else {
			added = append(added, file)
		}
	}
	files := slices.Concat(replacing, added)
	return list(len(files), 4, func(p *pen, row int, y float32) {
		file, right := files[row], float32(cardLeft+cardWidth)
		p.icon(theme.FileIcon(), look.ColorMuted, cardLeft, y+4, 18)
		p.textBefore(smallFont, say.Size(file.Size), right, y+5)
		right -= 90
		if file.Backup != "" {
			right -= p.badgeBefore(look.Caution, say.Text("replaces a file"), right, y+3)
		} else if exported {
			right -= p.badgeBefore(look.Good, say.Text("new file"), right, y+3)
		}
		drawCells(p, lastCells(plain.Line(file.Path), right-cardLeft-34), cardLeft+26, y+3)
	})
}

const maxAdds = 5

func fitAdd(add string) (lines []string, cut bool) {
	return bodyFont.fit(short(add), cardWidth-26, 1, cutMark())
}

// showsAdds reports whether their figure has all of them, in full.
func showsAdds(adds []string) bool {
	return len(adds) <= maxAdds && !slices.ContainsFunc(adds, func(add string) bool {
		_, cut := fitAdd(add)
		return cut
	})
}

func addsFigure(adds []string) figure {
	return list(len(adds), maxAdds, func(p *pen, row int, y float32) {
		p.icon(theme.ContentAddIcon(), theme.ColorNameError, cardLeft, y+4, 18)
		lines, _ := fitAdd(adds[row])
		p.text(bodyFont, strings.Join(lines, ""), cardLeft+26, y+4)
	})
}

// short makes outside text safe, and quick to measure.
func short(text string) string { return plain.Line(plain.Prefix(text, maxMeasured)) }
