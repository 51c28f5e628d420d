package report

import (
	"cmp"
	"iter"
	"slices"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/internal/plain"
)

const (
	edgeSteps   = 500  // at each end of a task, are all shown
	leadSteps   = 3    // before a step that matters, are shown with it
	maxExtra    = 1500 // such steps, and scripts
	maxDetailed = 5000 // steps; later ones take one line each

	maxDetail     = 256 << 10 // bytes of one
	maxAllDetails = 16 << 20

	// A batch of steps waits this long for outcomes. One that comes later gets a line of its own.
	batchSteps = 500
	batchBytes = 4 << 20
)

// entry is a line of the timeline.
type entry struct {
	timeline.Step
	Details []timeline.Detail
	Shot    int // its screenshot's number
	// Anchor is the row that links name. It differs from Row for an outcome that came Late.
	Anchor int64
	Late   bool
	// Afterwards is set for what was done about the task, outside it.
	Afterwards, Sign, Refusal, Brief bool
	// LeftOut, if it is set, is all that the entry says.
	LeftOut int

	vital, script bool
}

// Label names the kind of step.
func (e *entry) Label() string {
	switch {
	case e.Sign:
		return "Sign"
	case e.Late:
		return "Came back"
	}
	return map[timeline.Kind]string{timeline.Asked: "Asked", timeline.Executed: "Executed", timeline.Refused: "Refused", timeline.Question: "Question"}[e.Kind]
}

// Class is for the style and the filter.
func (e *entry) Class() string {
	class := map[timeline.Kind]string{timeline.Asked: "asked", timeline.Executed: "executed", timeline.Refused: "refused", timeline.Question: "question"}[e.Kind]
	if e.Sign {
		return "sign"
	}
	if e.Refusal {
		class += " refusal"
	}
	if e.Write {
		class += " write"
	}
	return cmp.Or(class, "event")
}

// teller chooses what the timeline shows.
type teller struct {
	page    *page
	builder timeline.Builder
	batch   []*entry
	held    int // bytes in the batch

	shots, seen, extra, detailed, detailBytes int
}

// Timeline yields the steps in batches, which a browser lays out only when they are in sight.
func (p *page) Timeline() iter.Seq[[]*entry] {
	return func(yield func([]*entry) bool) {
		t := teller{page: p}
		for row := range p.rows {
			if t.add(row); (len(t.batch) >= 2*batchSteps || t.held > batchBytes) && !yield(t.take((len(t.batch)+1)/2, false)) {
				return
			}
		}
		yield(t.take(len(t.batch), !p.Task.Ended.IsZero()))
	}
}

// Long reports whether ordinary steps may be left out.
func (p *page) Long() bool { return p.steps > 2*edgeSteps }

func (t *teller) add(row journal.Row) {
	f := decode(row)
	step, known := t.builder.Add(row)
	refusal := step.Kind == timeline.Refused || row.Type != "skill" && f.Code.Refusal()
	if !known && !refusal {
		return
	}
	e := &entry{Anchor: row.ID, Afterwards: row.Task == "", Sign: row.Type == "sign", Late: step.Closing != 0}
	if at := t.find(step); at >= 0 {
		e = t.batch[at]
	} else if t.batch = append(t.batch, e); e.Late {
		step.Time = row.Time
	}
	if f.Screenshot != "" && t.shots < len(t.page.shots.Items) {
		t.shots++
		e.Shot = t.shots
	}
	e.Step, e.Refusal = step, e.Refusal || refusal
	e.script = e.script || row.Type == "call" && f.Tool == "run_script"
	e.vital = e.vital || e.Late || e.Shot != 0 || matters(row.Type, step, refusal || len(f.Files) > 0)
	if row.Type != "question" { // which Approvals has whole
		t.describe(e, row, f)
	}
}

func matters(rowType string, step timeline.Step, otherwise bool) bool {
	return otherwise || step.Write || rowType == "sign" || step.Kind == timeline.Question || step.Kind == timeline.Event && rowType != "page_error"
}

// find returns the place in the batch of the step that an outcome completes, or -1.
func (t *teller) find(step timeline.Step) int {
	if step.Closing != 0 {
		for i, e := range slices.Backward(t.batch) {
			if e.Anchor == step.Row {
				return i
			}
		}
	}
	return -1
}

func (t *teller) describe(e *entry, row journal.Row, f fields) {
	details := timeline.Details(row)
	if f.SHA256 != "" {
		details = append(details, timeline.Detail{Label: "SHA-256", Text: f.SHA256, Verbatim: true})
	}
	for _, detail := range details {
		detail.Text = plain.Clip(detail.Text, maxDetail)
		e.Details, t.held = append(e.Details, detail), t.held+len(detail.Text)
	}
}

// take removes the first n steps from the batch, and returns what is shown of them.
func (t *teller) take(n int, ended bool) (shown []*entry) {
	steps := make([]timeline.Step, n)
	for i := range steps {
		steps[i] = t.batch[i].Step
	}
	timeline.Tidy(steps, ended)
	for i, e := range t.batch[:n] {
		size := 0
		for _, detail := range e.Details {
			size += len(detail.Text)
		}
		e.Step, t.held = steps[i], t.held-size
		switch last := len(shown) - 1; {
		case t.shows(i):
			t.detailed++
			if e.Brief = t.detailed > maxDetailed || t.detailBytes+size > maxAllDetails; !e.Brief {
				t.detailBytes += size
			}
			shown = append(shown, e)
		case last >= 0 && shown[last].LeftOut > 0:
			shown[last].LeftOut++
		default:
			shown = append(shown, &entry{LeftOut: 1})
		}
	}
	t.batch = slices.Delete(t.batch, 0, n)
	return shown
}

func (t *teller) shows(i int) bool {
	e := t.batch[i]
	if !e.Late {
		t.seen++
	}
	if e.vital || t.seen <= edgeSteps || t.seen > t.page.steps-edgeSteps {
		return true
	}
	leads := slices.ContainsFunc(t.batch[i:min(i+1+leadSteps, len(t.batch))], func(next *entry) bool { return next.vital })
	if (leads || e.script) && t.extra < maxExtra {
		t.extra++
		return true
	}
	return false
}
