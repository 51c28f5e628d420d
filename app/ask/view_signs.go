package ask

import (
	"slices"

	"gatehouse/app/timeline"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// describeSigns gives one warning for each kind of sign, so that they leave room for the question.
// It words the last of the kind, which is the question's own if it has one.
func (v *View) describeSigns(signs []guard.Sign) {
	for _, kind := range []guard.SignKind{guard.SignNew, guard.SignRefused, guard.SignBurst} {
		alike := slices.DeleteFunc(slices.Clone(signs), func(s guard.Sign) bool { return s.Kind != kind })
		if len(alike) == 0 {
			continue
		}
		text := say.Text("Possible hijack: %s", timeline.SignWords(alike[len(alike)-1]))
		if len(alike) > 1 {
			text += " " + say.Text("The journal has more like it.")
		}
		v.factAs(Warning, say.Text("Warning"), text)
	}
}
