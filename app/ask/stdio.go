package ask

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"gatehouse/sandbox/guard"
)

// maxAnswerLine is the longest line that the stdio approver reads.
const maxAnswerLine = 64 << 10

// ServeStdio makes the program at the other end of in and out the approver,
// with one JSON object a line. It returns when in ends.
func ServeStdio(queue *Queue, in io.Reader, out io.Writer) error {
	var mu sync.Mutex
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	send := func(event stdioEvent) {
		mu.Lock()
		defer mu.Unlock()
		// An approver that cannot hear cannot say yes, so its questions time out.
		_ = encoder.Encode(event)
	}

	send(stdioEvent{Event: "ready"})
	defer queue.Watch(func(event Event) {
		if event.Closed {
			send(stdioEvent{Event: "closed", ID: event.Question.ID})
		} else {
			send(askEvent(event.Question))
		}
	})()

	lines := bufio.NewReaderSize(in, maxAnswerLine)
	for {
		line, err := readLine(lines)
		if len(line) > 0 {
			if id, problem := answerLine(queue, line); problem != nil {
				send(stdioEvent{Event: "error", ID: id, Message: problem.Error()})
			}
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			send(stdioEvent{Event: "error", Message: fmt.Sprintf("a line is longer than %d bytes, and was ignored", maxAnswerLine)})
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("read answers: %w", err)
		}
	}
}

type stdioEvent struct {
	Event   string `json:"event"`
	ID      string `json:"id,omitempty"`
	Message string `json:"message,omitempty"`
	*guard.Question
	Requests []stdioRequest `json:"requests,omitempty"` // in place of the question's
}

type stdioRequest struct {
	guard.ShownRequest
	Readable string `json:"readable"`
}

func askEvent(q guard.Question) stdioEvent {
	event := stdioEvent{Event: "ask", ID: q.ID, Question: &q}
	mails := readMails(q.Requests)
	q.Summary += mailSummary(mails)
	for i, r := range q.Requests {
		var v View
		v.describeMails(q.Requests[i:i+1], mails[i:i+1])
		v.describeAddress(r, mails[i] != nil)
		v.describeRequest(r, mails[i], "")
		event.Requests = append(event.Requests, stdioRequest{r, v.text()})
	}
	return event
}

// text gives the facts and sections as plain text, with outside text indented.
func (v *View) text() string {
	var out strings.Builder
	for _, fact := range v.Facts {
		out.WriteString(fact.Label + ": " + fact.Value + "\n")
	}
	for _, section := range v.Sections {
		out.WriteString(section.Label + ":\n  " + strings.ReplaceAll(strings.TrimSuffix(section.Text, "\n"), "\n", "\n  ") + "\n")
	}
	return out.String()
}

// readLine returns the next line, trimmed. One that overflows the reader's
// buffer is skipped whole, and gives bufio.ErrBufferFull.
func readLine(lines *bufio.Reader) ([]byte, error) {
	line, err := lines.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = lines.ReadSlice('\n')
	}
	return nil, bufio.ErrBufferFull
}

func answerLine(queue *Queue, line []byte) (id string, err error) {
	var reply struct {
		ID string `json:"id"`
		guard.Answer
	}
	if err := json.Unmarshal(line, &reply); err != nil {
		return "", fmt.Errorf(`expected a line such as {"id":"q1","answer":"deny"}: %w`, err)
	}
	if err := reply.CheckAmount(); err != nil {
		return reply.ID, err
	}
	if !queue.Answer(reply.ID, reply.Answer) {
		return reply.ID, errors.New("no such question is waiting")
	}
	return reply.ID, nil
}
