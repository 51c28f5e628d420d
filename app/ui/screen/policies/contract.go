package policies

import (
	"fyne.io/fyne/v2"

	"gatehouse/app/contract"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

func sections(rules *policies.Rules) (all []fyne.CanvasObject) {
	for _, section := range contract.Of(rules) {
		var rows []fyne.CanvasObject
		for _, term := range section.Terms {
			if term.Verdict == nil {
				rows = append(rows, look.Text(term.Text).In(look.ColorMuted))
			} else {
				rows = append(rows, look.Row(look.Text(term.Text), badge(*term.Verdict)))
			}
		}
		all = append(all, look.Column(look.Gap, look.Heading(section.Title).Line(), look.List(rows...)))
	}
	if n := len(rules.Policy.Tests); n > 0 && len(rules.Test()) == 0 {
		all = append(all, look.Note(say.Count(n, "This version passes its %d test.", "This version passes its %d tests.")))
	}
	return all
}

func badge(verdict policies.Verdict) fyne.CanvasObject {
	tones := map[policies.Verdict]look.Tone{policies.Allow: look.Good, policies.Ask: look.Caution, policies.Deny: look.Bad}
	return look.Badge(tones[verdict], contract.Word(verdict))
}
