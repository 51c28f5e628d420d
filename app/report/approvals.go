package report

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"gatehouse/app/ask"
	"gatehouse/app/timeline"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

const (
	maxAllShown  = 32 << 20 // bytes of the questions' texts, after which each is cut to shortText
	shortText    = 1000
	foldedBeyond = 20 // questions
)

// approval is a question in the dialog's own words, with its answer.
type approval struct {
	timeline.Step
	View   ask.View
	Folded bool
}

// Approvals yields each question once it is answered, and then those that never were.
func (p *page) Approvals() iter.Seq[approval] {
	return func(yield func(approval) bool) {
		var builder timeline.Builder
		waiting, room := map[int64]approval{}, maxAllShown
		for row := range p.rows {
			if row.Type != "question" && row.Type != "answer" {
				continue
			}
			step, known := builder.Add(row)
			if row.Type == "question" {
				waiting[step.Row] = approval{step, p.view(row.Fields, &room), p.Questions > foldedBeyond}
			} else if known {
				answered := waiting[step.Row]
				delete(waiting, step.Row)
				if answered.Step = step; !yield(answered) {
					return
				}
			}
		}
		for _, open := range slices.SortedFunc(maps.Values(waiting), func(a, b approval) int { return cmp.Compare(a.Row, b.Row) }) {
			if !yield(open) {
				return
			}
		}
	}
}

func (p *page) view(recorded json.RawMessage, room *int) ask.View {
	question := guard.Question{Task: p.Task.ID, Workspace: p.Task.Workspace}
	_ = json.Unmarshal(recorded, &question) // what can be read is shown
	view := ask.Describe(question)
	for i := range view.Sections {
		text := &view.Sections[i].Text
		*text = plain.Clip(*text, max(*room, shortText))
		*room -= len(*text)
	}
	return view
}
