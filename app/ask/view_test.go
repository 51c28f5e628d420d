package ask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatehouse/sandbox/guard"
)

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func mailQuestion(body string) guard.Question {
	q := write(body)
	q.Summary, q.Requests[0].URL = "Send it", "https://mail.example/gmail/v1/users/me/messages/send"
	return q
}

func TestAMailIsReadableAndItsBytesStayExact(t *testing.T) {
	raw := base64.RawURLEncoding.EncodeToString([]byte("To: a@x.example\r\nBcc: b@x.example\r\nSubject: Hi\u202e\r\n\r\nThe text"))
	q := mailQuestion(`{"raw":"` + raw + `"}`)
	text := fmt.Sprint(Describe(q))
	if wantIn(t, text, "Send a mail through mail.example?", "2 recipients: a@x.example, b@x.example", "The text"); strings.Contains(text, raw) {
		t.Errorf("the base64 is shown:\n%s", text)
	}
	line, _ := json.Marshal(askEvent(q))
	var got struct {
		Summary  string
		Requests []struct{ Body, Readable string }
	}
	if err := json.Unmarshal(line, &got); err != nil || got.Requests[0].Body != q.Requests[0].Body {
		t.Fatalf("%v: %s", err, line)
	}
	wantIn(t, got.Summary, "Send it", "b@x.example", `subject "Hi\u202e"`)
	wantIn(t, got.Requests[0].Readable, "Bcc:     b@x.example", "Text:\n  The text")

	wantIn(t, fmt.Sprint(Describe(mailQuestion(`{"raw":"`+raw+`","RAW":"other"}`))), "Not shown as a mail", raw, `"RAW": "other"`)
}

func TestAFormIsShownByField(t *testing.T) {
	q := write("a=%D1%8F+1&a=x%0Ab%3A+2")
	q.Requests[0].Headers = map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	wantIn(t, fmt.Sprint(Describe(q)), "a: я 1\na: x\\nb: 2")
}

func TestTheTerminalListsAllOfFiftyWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, q := newQueue(), write(`{"price":1000}`)
		for i := 1; i < 50; i++ {
			q.Requests = append(q.Requests, write(fmt.Sprintf(`{"price":%d}`, 1000+i)).Requests...)
		}
		_, shown := terminal(t, queue)
		put(t.Context(), queue, q)
		wantIn(t, shown.String(), "Send 50 changes", "│  1   1000", "│ 50   1049")
	})
}

func TestOnlyAFlowQuestionOffersANewConversation(t *testing.T) {
	flow := write("{}")
	flow.Kind, flow.Flow = guard.KindFlow, &guard.Flow{Sources: []string{"Gmail"}, Destination: "shop.example"}
	flow.Summary, flow.Grant = "Data from Gmail may go to shop.example", "data from Gmail to shop.example"
	wantIn(t, fmt.Sprint(Describe(flow)), flow.Summary, "Also a write", "Allows any data from Gmail to shop.example", "only this once")
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		keyboard, _ := terminal(t, queue)
		first, second := put(t.Context(), queue, flow), put(t.Context(), queue, flow)
		press(keyboard, "c\nc\n")
		if got := first(); got != "clear once" || len(queue.Waiting()) != 1 {
			t.Fatalf("the first got %q, and the second should wait", got)
		}
		press(keyboard, "n\n")
		second()
		time.Sleep(readingTime)

		confirmation := put(t.Context(), queue, guard.Question{Kind: guard.KindFlow, Summary: "Forget"})
		press(keyboard, "c\n")
		if !queue.Answer("q3", guard.Answer{Choice: guard.Clear}) || confirmation() != "deny once" {
			t.Error("a question with no flow took the answer")
		}
	})
}
