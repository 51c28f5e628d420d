package question

import (
	"testing"

	"gatehouse/sandbox/guard"
)

func flow() guard.Question {
	q := refund("{}")
	q.Kind, q.Summary, q.Grant = guard.KindFlow, "Data from Gmail and Notion may go to Example shop", "data from Gmail and Notion to shop"
	q.Flow = &guard.Flow{Sources: []string{"Gmail", "Notion"}, Destination: "Example shop", Action: "Refund"}
	return q
}

func TestANewConversationWaitsAsAYesDoes(t *testing.T) {
	for name, answer := range map[string]func(*fixture){
		"click": func(f *fixture) { f.click(f.dialog.form.clear) },
		"keys":  func(f *fixture) { f.chord(clearKeys) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			q := f.ask(flow())
			wantInside(t, &f.dialog.form.sheet)
			answer(f)
			q.wantWaiting("as it appeared")
			f.pass(calm)
			answer(f)
			q.want(guard.Clear, guard.Once)

			q = f.ask(refund("{}"))
			f.pass(calm)
			f.chord(clearKeys)
			q.wantWaiting("where it is not offered")
		})
	}
}
