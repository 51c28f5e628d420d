// Package ask holds the questions that wait for the person, and the approvers
// that have no window: the terminal and stdio. An approver is given the Queue
// itself by the program that hosts the core; nothing that an agent can reach is.
package ask

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Event is a question's arrival or, with Closed set, its end by any means.
type Event struct {
	Question guard.Question
	Closed   bool
}

// Queue holds the questions that wait, oldest first.
type Queue struct {
	timeout func() time.Duration

	mu       sync.Mutex
	count    int
	waiting  []*entry
	watchers map[*watcher]struct{}
}

type entry struct {
	question guard.Question
	answer   chan guard.Answer
}

// NewQueue returns an empty queue whose questions expire after timeout().
func NewQueue(timeout func() time.Duration) *Queue {
	return &Queue{timeout: timeout, watchers: map[*watcher]struct{}{}}
}

// Ask implements guard.Approver.
func (q *Queue) Ask(ctx context.Context, question guard.Question) (guard.Answer, error) {
	return q.AskNoting(ctx, question, func(guard.Question) {})
}

// AskNoting is Ask for a caller that records the question as it is shown, with
// its ID and expiry.
func (q *Queue) AskNoting(ctx context.Context, question guard.Question, note func(guard.Question)) (guard.Answer, error) {
	if ctx.Err() != nil {
		return guard.Answer{}, fault.Interrupted(ctx)
	}
	timeout := q.timeout()
	e := q.add(question, timeout)
	note(e.question)
	expiry := time.NewTimer(timeout)
	defer expiry.Stop()

	var err error
	select {
	case answer := <-e.answer:
		return answer, nil
	case <-expiry.C:
		err = fault.New(fault.Unanswered, "the person did not answer within %s, so nothing was done and the task has stopped. Tell them what you were waiting for", timeout)
	case <-ctx.Done():
		err = fault.Interrupted(ctx)
	}
	if q.remove(e.question.ID) == nil {
		// The answer came in the same instant, and its giver was told that it counted.
		return <-e.answer, nil
	}
	return guard.Answer{}, err
}

// Waiting returns the open questions, oldest first.
func (q *Queue) Waiting() []guard.Question {
	q.mu.Lock()
	defer q.mu.Unlock()
	questions := make([]guard.Question, len(q.waiting))
	for i, e := range q.waiting {
		questions[i] = e.question
	}
	return questions
}

// Answer settles a question, and reports whether it was still open. A choice
// that is not known denies, and a scope that was not offered counts as once.
func (q *Queue) Answer(id string, answer guard.Answer) bool {
	e := q.remove(id)
	if e == nil {
		return false
	}
	if clears := answer.Choice == guard.Clear && e.question.Flow != nil; answer.Choice != guard.Allow && answer.Choice != guard.Stop && !clears {
		answer.Choice = guard.Deny
	}
	if answer.Choice != guard.Allow || !slices.Contains(e.question.Scopes, answer.Scope) {
		answer.Scope = guard.Once
	}
	e.answer <- answer
	return true
}

func (q *Queue) add(question guard.Question, timeout time.Duration) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.count++
	question.ID = fmt.Sprintf("q%d", q.count)
	question.Expires = time.Now().Add(timeout)
	if len(question.Scopes) == 0 {
		question.Scopes = []guard.Scope{guard.Once}
	}
	e := &entry{question: question, answer: make(chan guard.Answer, 1)}
	q.waiting = append(q.waiting, e)
	q.announce(Event{Question: question})
	return e
}

func (q *Queue) remove(id string) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.waiting, func(e *entry) bool { return e.question.ID == id })
	if i < 0 {
		return nil
	}
	e := q.waiting[i]
	q.waiting = slices.Delete(q.waiting, i, i+1)
	q.announce(Event{Question: e.question, Closed: true})
	return e
}
