package replay

import (
	"testing"

	"gatehouse/app/journal"
	"gatehouse/policies"
)

func FuzzEachRowIsCountedOnce(f *testing.F) {
	for _, seed := range []string{
		`{"method":"GET","url":"https://a.example/a?q=***","decision":"allow"}`, `{"rule":"the gate"}`, `{"url":"ws://["}`, "null",
		`{"method":"POST","url":"https://a.example/","service":"shop","decision":"ask","page":{},"marks":[{"kind":"files"}],"pure_query":true}`,
	} {
		f.Add([]byte(seed))
	}
	rules := policies.NewRules(nil, nil)
	f.Fuzz(func(t *testing.T, fields []byte) {
		report, err := Run(func(yield func(journal.Row, error) bool) {
			_ = yield(journal.Row{Task: "t1", Type: journal.TypeTaskStart}, nil) && yield(journal.Row{Task: "t1", Type: "request", Fields: fields}, nil)
		}, rules, Scope{})
		if counted := report.Unchanged + report.Allowed + report.Asked + report.Denied + len(report.Undecided); err != nil || counted != 1 {
			t.Errorf("%+v: %v", report, err)
		}
	})
}
