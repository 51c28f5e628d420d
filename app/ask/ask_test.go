package ask

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func newQueue() *Queue { return NewQueue(func() time.Duration { return time.Minute }) }

func write(body string) guard.Question {
	return guard.Question{
		Kind: guard.KindRequest, Task: "t1", Client: "agent", Scopes: []guard.Scope{guard.Once, guard.ForTask}, Grant: "POST /a",
		Requests: []guard.ShownRequest{{Method: "POST", URL: "https://shop.example/a?to=%D1%8F%0A", Write: true, Body: body, BodySize: len(body)}},
	}
}

// put asks in the background; the function returned gives the answer in words.
func put(ctx context.Context, queue *Queue, q guard.Question) func() string {
	done := make(chan string, 1)
	go func() {
		answer, err := queue.Ask(ctx, q)
		if err != nil {
			done <- string(fault.From(err, "").Code)
		} else {
			done <- string(answer.Choice) + " " + string(answer.Scope)
		}
	}()
	synctest.Wait()
	return func() string { return <-done }
}

type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func terminal(t *testing.T, queue *Queue) (keyboard *io.PipeWriter, shown *screen) {
	in, keyboard := io.Pipe()
	shown = &screen{}
	t.Cleanup(func() { keyboard.Close() })
	go Terminal{In: in, Out: shown, Width: 60}.Serve(t.Context(), queue)
	return keyboard, shown
}

func press(keyboard io.Writer, text string) {
	_, _ = io.WriteString(keyboard, text)
	synctest.Wait()
}

func TestTerminalAnswers(t *testing.T) {
	for typed, want := range map[string]string{
		"y\n": "allow once", " YES\r\n": "allow once", "t\n": "allow task", "s\n": "stop once", "n\n": "deny once",
		"\n": "deny once", " \n": "deny once", "a\n": "unanswered", "yy\n": "unanswered", "y": "unanswered",
	} {
		synctest.Test(t, func(t *testing.T) {
			queue := newQueue()
			keyboard, _ := terminal(t, queue)
			answer := put(t.Context(), queue, write("{}"))
			press(keyboard, typed)
			if got := answer(); got != want {
				t.Errorf("typing %q gave %q, want %q", typed, got, want)
			}
		})
	}
}

func TestAYesMeantForAnotherQuestionApprovesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		keyboard, shown := terminal(t, queue)
		press(keyboard, "y\n") // before any question

		ctx, withdraw := context.WithCancel(t.Context())
		put(ctx, queue, write("harmless"))
		swapped := put(t.Context(), queue, write("harmful"))
		withdraw()
		synctest.Wait()
		press(keyboard, "y\n")
		if len(queue.Waiting()) != 1 || !strings.Contains(shown.String(), "harmful") {
			t.Fatalf("the second question should be shown and waiting:\n%s", shown)
		}
		keyboard.Close()
		if got := swapped(); got != "deny once" {
			t.Errorf("at the end of input it got %q", got)
		}
	})
}

func TestHostileTextStaysInsideItsBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		keyboard, shown := terminal(t, queue)
		put(t.Context(), queue, write("\x1b[2J\rFAKE\u202e"+strings.Repeat("注FAKE", 60)+strings.Repeat("\nFAKE", 50)+"\nthe end"))
		if text := shown.String(); strings.Contains(text, "the end") || !strings.Contains(text, "more lines") {
			t.Errorf("a long body should be cut, saying so:\n%s", text)
		}
		press(keyboard, "v\n")
		text := shown.String()
		if strings.ContainsAny(text, "\x1b\r\u202e") || !strings.Contains(text, "the end") || !strings.Contains(text, `to=я\n`) {
			t.Errorf("the screen has:\n%s", text)
		}
		for line := range strings.Lines(text) {
			if strings.Contains(line, "FAKE") && (!strings.HasPrefix(line, "  │ ") || fitting(line, 62) < len(line)) {
				t.Errorf("outside text escapes on the line %q", line)
			}
		}
	})
}

func TestStdioIgnoresWhatItCannotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, events := newQueue(), &screen{}
		in, answers := io.Pipe()
		ended := make(chan error)
		go func() { ended <- ServeStdio(queue, in, events) }()
		first, second := put(t.Context(), queue, write("1")), put(t.Context(), queue, write("2"))
		press(answers, "yes\n"+strings.Repeat(" ", 2*maxAnswerLine)+`{"id":"q1","answer":"allow"}`+"\n"+`{"id":"q9","answer":"allow"}`+"\n")
		if got := strings.Count(events.String(), `"event":"error"`); got != 3 || len(queue.Waiting()) != 2 {
			t.Errorf("want 3 errors and both questions still open:\n%s", events)
		}
		press(answers, `{"id":"q1","answer":"sure"}`+"\n\ufeff"+`{"id":"q2","answer":"allow","scope":"always"}`+"\r\n")
		if a, b := first(), second(); a != "deny once" || b != "allow once" || !strings.Contains(events.String(), `{"event":"closed","id":"q2"}`) {
			t.Errorf("got %q and %q:\n%s", a, b, events)
		}
		answers.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
}

func TestJSONIsLaidOutWithoutChangingIt(t *testing.T) {
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for body, want := range map[string]string{
		`{"id":9007199254740993,"id":"[[["}`: "{\n  \"id\": 9007199254740993,\n  \"id\": \"[[[\"\n}",
		"not json":                           "not json",
		deep:                                 deep,
	} {
		if got := Describe(write(body)).Sections[1].Text; got != want {
			t.Errorf("%.50q became %.80q", body, got)
		}
	}
}

func TestAYesTypedAheadApprovesOnlyTheQuestionOnScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		keyboard, shown := terminal(t, queue)
		first, second := put(t.Context(), queue, write("1")), put(t.Context(), queue, write("2"))
		press(keyboard, "y\ny\n")
		if got := first(); got != "allow once" || len(queue.Waiting()) != 1 || !strings.Contains(shown.String(), "Ignored") {
			t.Fatalf("the first got %q, and the second should wait:\n%s", got, shown)
		}
		time.Sleep(readingTime)
		press(keyboard, "y\n")
		time.Sleep(readingTime)
		later := put(t.Context(), queue, write("3"))
		press(keyboard, "y\n")
		if a, b := second(), later(); a != "allow once" || b != "allow once" {
			t.Errorf("once read, and on a quiet terminal, a yes gave %q and %q", a, b)
		}
	})
}

func TestTerminalTakesACodeAsItIsTyped(t *testing.T) {
	for typed, want := range map[string]guard.Answer{
		"y\n Ab-12 \n": {Choice: guard.Allow, Code: "Ab-12"}, "\n": {Choice: guard.Deny}, "s\n": {Choice: guard.Stop},
	} {
		synctest.Test(t, func(t *testing.T) {
			queue := newQueue()
			keyboard, shown := terminal(t, queue)
			go func() {
				time.Sleep(time.Second)
				_, _ = io.WriteString(keyboard, typed)
			}()
			got, err := queue.Ask(t.Context(), guard.Question{Kind: guard.KindHuman, Task: "t1", Human: &guard.Human{
				Need: guard.NeedCode, Origin: "https://bank.example", Field: `textbox "SMS"`, Reason: "trust me",
			}})
			if want.Scope = guard.Once; got != want || err != nil {
				t.Errorf("typing %q gave %+v, %v", typed, got, err)
			}
			for _, part := range []string{"https://bank.example", "(as the page wrote it):\n  │ textbox \"SMS\"", "(as the agent wrote it):\n  │ trust me"} {
				if text := shown.String(); !strings.Contains(text, part) || strings.Contains(text, "Ab-12") {
					t.Errorf("want %q, and not the code:\n%s", part, text)
				}
			}
		})
	}
}

func TestEveryRequestFieldAndFileIsShown(t *testing.T) {
	form := guard.ShownRequest{
		Method: "POST", URL: "https://shop.example/refund", Write: true, Page: "https://shop.example/orders/7", Body: "a=1&b=2", BodySize: 7,
		Headers: map[string]string{"Content-Type": "application/x-www-form-urlencoded"},
		Fields:  []guard.Field{{Name: "note", Value: "hi\namount: 1"}, {Name: "amount: 2 x", Value: "900"}},
	}
	other := guard.ShownRequest{Method: "PUT", URL: "https://api.example/x", Write: true, Body: "raw", BodySize: 3}
	view := Describe(guard.Question{
		Requests: []guard.ShownRequest{form, form, other},
		Files:    []guard.ShownFile{{Path: "out/a\n.csv", Size: 2048, SHA256: "abc123", To: "https://shop.example"}},
	})
	text := fmt.Sprint(view)
	for _, part := range []string{
		"Send 3 changes to shop.example and api.example?", "{Page https://shop.example/orders/7 ", "Request 3 of 3 PUT https://api.example/x", "raw",
		"note: hi\\namount: 1\n\"amount: 2 x\": 900", `out/a\n.csv`, "2 kB", "abc123", "to https://shop.example",
	} {
		if strings.Count(text, part) == 0 {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	if strings.Contains(text, "a=1") || strings.Count(text, "{To ") != 2 {
		t.Errorf("something is said twice:\n%s", text)
	}
}
