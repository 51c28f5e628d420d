package policies

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/tools"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// maxWarnings keeps the contract in sight below them.
const maxWarnings = 5

func warnings(rules *policies.Rules) []fyne.CanvasObject {
	all := rules.Warnings(tools.Names())
	if len(all) == 0 {
		return nil
	}
	var rows []fyne.CanvasObject
	for _, w := range all[:min(len(all), maxWarnings)] {
		rows = append(rows, look.Row(look.Text(w.Message), look.Badge(look.Caution, say.Text("On line %d", w.Line))))
	}
	if len(all) > maxWarnings {
		rows = append(rows, look.Note(say.Text("To see all of them (%d), run: gatehouse policy check", len(all))))
	}
	return []fyne.CanvasObject{look.Column(look.Gap, look.Heading(say.Text("Worth a second look")).Line(), look.List(rows...))}
}
