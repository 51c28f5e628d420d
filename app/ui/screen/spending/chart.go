package spending

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/budget"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

var colours = [budget.MaxSeries]fyne.ThemeColorName{look.ColorSeries1, look.ColorSeries2, look.ColorSeries3, look.ColorSeries4, look.ColorSeries5, look.ColorSeries6}

const (
	chartHeight = 190
	labelRoom   = 20 // above the plot for totals, and below it for dates
	widestBar   = 44
)

// plot lays out a chart. Each of its objects has a function that places it.
type plot struct {
	objects []fyne.CanvasObject
	places  []func(area)
	gutter  float32 // the width of the axis's labels
	days    int
	top     policies.Money
}

// area is the room of the bars.
type area struct {
	left, width, height float32
	days                int
	top                 policies.Money
}

func (a area) slot() float32          { return a.width / float32(a.days) }
func (a area) centre(day int) float32 { return a.left + a.slot()*(float32(day)+0.5) }
func (a area) y(m policies.Money) float32 {
	return labelRoom + a.height*float32(1-float64(m)/float64(a.top))
}

// chart draws a stacked bar for each day.
func chart(h budget.History) fyne.CanvasObject {
	step, steps := h.Axis()
	p := &plot{days: len(h.All.Days), top: step * policies.Money(steps)}
	for level := policies.Money(0); level <= p.top; level += step {
		p.gridLine(level)
	}
	for day := range p.days {
		var below policies.Money
		for i, series := range h.Series {
			if spent := series.Days[day]; spent > 0 {
				p.bar(day, below, below+spent, colours[i])
				below += spent
			}
		}
		if few := p.days <= 7; few && below > 0 {
			p.label(day, below.About(), func(a area) float32 { return a.y(below) - labelRoom })
		}
		if (p.days-1-day)%((p.days+6)/7) == 0 {
			date := h.First.AddDate(0, 0, day)
			p.label(day, say.Text("%d/%d", int(date.Month()), date.Day()), func(a area) float32 { return a.y(0) + look.Tight })
		}
	}
	return container.New(p, p.objects...)
}

func (p *plot) add(object fyne.CanvasObject, place func(area) (fyne.Position, fyne.Size)) {
	p.objects = append(p.objects, object)
	p.places = append(p.places, func(a area) {
		position, size := place(a)
		object.Resize(size)
		object.Move(position)
	})
}

func (p *plot) gridLine(level policies.Money) {
	p.add(look.NewFace(theme.ColorNameSeparator, "", 0), func(a area) (fyne.Position, fyne.Size) {
		return fyne.NewPos(a.left, a.y(level)), fyne.NewSize(a.width, 1)
	})
	label := look.Note(level.String()).Word()
	p.gutter = max(p.gutter, label.MinSize().Width+look.Gap)
	p.add(label, func(a area) (fyne.Position, fyne.Size) {
		size := label.MinSize()
		return fyne.NewPos(a.left-look.Gap-size.Width, a.y(level)-size.Height/2), size
	})
}

// bar leaves a line's gap above each part, so that parts differ by more than colour, and is never too thin to see.
func (p *plot) bar(day int, from, to policies.Money, colour fyne.ThemeColorName) {
	p.add(look.NewFace(colour, "", 1), func(a area) (fyne.Position, fyne.Size) {
		size := fyne.NewSize(min(widestBar, a.slot()*0.7), max(1.5, a.y(from)-a.y(to)-1))
		return fyne.NewPos(a.centre(day)-size.Width/2, a.y(from)-size.Height), size
	})
}

func (p *plot) label(day int, text string, y func(area) float32) {
	label := container.NewStack(look.NewFace(look.ColorCard, "", 0), look.Note(text).Word()) // it hides a grid line behind it
	p.add(label, func(a area) (fyne.Position, fyne.Size) {
		size := label.MinSize()
		return fyne.NewPos(min(a.centre(day)-size.Width/2, a.left+a.width-size.Width), y(a)), size
	})
}

func (p *plot) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(200, chartHeight) }

func (p *plot) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	for _, place := range p.places {
		place(area{left: p.gutter, width: size.Width - p.gutter, height: size.Height - 2*labelRoom, days: p.days, top: p.top})
	}
}
