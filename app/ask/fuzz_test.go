package ask

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"gatehouse/sandbox/guard"
)

func FuzzOnlyAnAllowLineAllows(f *testing.F) {
	for _, seed := range []string{
		`{"id":"q1","answer":"allow","scope":"task"}`, `{"id":"q1","answer":"allow","scope":"always"}`, `{"id":"q1","answer":"clear"}`,
		`{"id":"q1","answer":"Allow"}`, `{"id":"q1"}`, `{"id":"q2","answer":"allow"}`, `{"id":"q1","answer":"allow","amount":-1}`, "y",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		queue := newQueue()
		waiting := queue.add(write("x"), time.Minute)
		if _, err := answerLine(queue, line); err != nil {
			if len(waiting.answer) > 0 {
				t.Fatalf("it answered, and failed with %v", err)
			}
			return
		}
		var said struct{ ID, Answer string }
		got := <-waiting.answer
		if err := json.Unmarshal(line, &said); err != nil || said.ID != "q1" || (got.Choice == guard.Allow) != (said.Answer == "allow") {
			t.Fatalf("%+v became %+v: %v", said, got, err)
		}
		if got.Scope == guard.Always || got.Choice == guard.Clear {
			t.Fatalf("%+v was not offered", got)
		}
	})
}

func FuzzWrappingLosesNothing(f *testing.F) {
	f.Add("some words, 注釈 and\ta second\nline", uint8(8))
	f.Add("a label that leaves no room", uint8(60))
	f.Fuzz(func(t *testing.T, text string, label uint8) {
		var out strings.Builder
		hang(&out, strings.Repeat(" ", int(label)), text, 40)
		bare := strings.NewReplacer(" ", "", "\t", "", "\n", "").Replace
		if bare(out.String()) != bare(text) {
			t.Fatalf("%q became %q", text, out.String())
		}
	})
}
