package timeline

import "gatehouse/internal/say"

// Tidy readies steps to be shown together: a reason is given once, and nothing
// is awaited in a task that has ended.
func Tidy(steps []Step, ended bool) {
	for i := range steps {
		step := &steps[i]
		if ended && step.Awaits.Type != "" {
			step.Awaits, step.CameBack = Pair{}, say.Text("No outcome recorded")
		}
		if i == 0 || !step.Failed || !steps[i-1].Failed {
			continue
		}
		before := &steps[i-1]
		same := before.CameBack == step.CameBack || step.code != "" && step.code == before.code
		switch {
		case same && before.Kind == Asked && step.Kind != Asked && step.Row < before.Closing:
			before.Repeats = true
		case same && before.Kind == Question && step.Kind == Refused:
			step.Repeats = true
		}
	}
}
