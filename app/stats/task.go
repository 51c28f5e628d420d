package stats

import (
	"encoding/json"
	"strings"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// task is a task whose rows are being read.
type task struct {
	*tally
	started time.Time
	// limited is set once an action has met a limit, so that its call's failure is not a second hit.
	limited bool
	// atLimit are the open questions about a limit or a cap.
	atLimit map[string]bool
}

func newTask(id, policy string, started time.Time) *task {
	head := Figures{Task: id, Day: started.Local().Format(time.DateOnly), Policy: policy, Tasks: 1}
	return &task{tally: newTally(head), started: started, atLimit: map[string]bool{}}
}

// decode keeps what it can of a row that is not as expected.
func decode[T any](fields string) (value T) {
	_ = json.Unmarshal([]byte(fields), &value)
	return value
}

func (t *task) add(rowType, fields string) {
	switch rowType {
	case "request", "use", "download":
		t.addAction(fields)
	case "result":
		t.addResult(fields)
	case "question", "answer":
		t.addQuestion(rowType, fields)
	case "sign":
		t.counts.Signs++
	}
}

// addAction looks for keys without decoding. In a JSON string a quote is escaped, so no outside text can pass for one.
func (t *task) addAction(fields string) {
	has := func(text string) bool { return strings.Contains(fields, text) }
	refused := has(`"refused":"`)
	if has(`"page":{`) && !has(`"own":true`) || refused && has(`"noise":true`) {
		if refused {
			t.counts.PageNoise++
		}
		return
	}
	t.counts.Actions++
	if !refused {
		return
	}
	t.counts.Refused++
	if has(`"refused":"` + string(fault.Limit) + `"`) {
		t.counts.LimitsHit++
		t.limited = true
	}
}

func (t *task) addResult(fields string) {
	result := decode[struct {
		Millis int64      `json:"ms"`
		Code   fault.Code `json:"code"`
	}](fields)
	t.counts.Calls++
	t.calls.add(result.Millis)
	switch {
	case result.Code == fault.Limit && !t.limited:
		t.counts.LimitsHit++
	case result.Code != "" && !result.Code.Refusal():
		t.counts.ToolErrors++
	}
	t.limited = false
}

// addQuestion counts a limit that the person raised. One that they did not shows as a refusal.
func (t *task) addQuestion(rowType, fields string) {
	row := decode[struct {
		Question string
		Kind     guard.Kind
		Answer   guard.Choice
	}](fields)
	if rowType == "question" {
		t.counts.Questions++
		t.atLimit[row.Question] = row.Kind == guard.KindLimit || row.Kind == guard.KindCost
		return
	}
	if t.atLimit[row.Question] && row.Answer == guard.Allow {
		t.counts.LimitsHit++
	}
	delete(t.atLimit, row.Question)
}
