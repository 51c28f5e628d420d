package task

import (
	"context"
	"slices"

	"gatehouse/app/ask"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// maxKept bounds each text of a question that the journal keeps.
const maxKept = 1 << 20

// Ask implements guard.Approver. A time-out, or the answer "stop", ends the task.
func (t *task) Ask(ctx context.Context, question guard.Question) (guard.Answer, error) {
	c := t.connection
	if err := c.nobodyToAsk(); err != nil {
		return guard.Answer{}, err
	}
	defer callOf(ctx).asking()()
	t.asked.Add(1)
	if tell := c.onQuestion.Load(); tell != nil {
		(*tell)(question.Summary)
	}
	question.Task, question.Client, question.Workspace = t.id, t.client, c.options.Policy
	question.Signs = c.lookout.Pending(question.Signs)
	answer, err := askRecorded(ctx, c.manager.Questions, question, t.record.Append)
	if err == nil {
		c.lookout.Seen(question.Signs)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	switch pestering := c.pestering(err); {
	case fault.Is(err, fault.Unanswered):
		c.endLocked(t, ending{outcome: "unanswered", hold: mustAsk, cause: fault.From(err, fault.Unanswered)})
	case err == nil && answer.Choice == guard.Stop:
		c.endLocked(t, endStopped)
	case pestering:
		c.endLocked(t, endPestering)
	}
	return answer, err
}

// nobodyToAsk says why no question can be put for this connection, or is nil.
func (c *Connection) nobodyToAsk() error {
	switch {
	case c.options.Unattended:
		return fault.New(fault.Denied, "this run is unattended")
	case c.manager.Questions == nil:
		return fault.New(fault.Denied, "there is no approver to ask (the person can start gatehouse-tray, or run `gatehouse serve` in a terminal)")
	}
	return nil
}

// questionRow is a question as the person saw it.
type questionRow struct {
	Question string               `json:"question"`
	Kind     guard.Kind           `json:"kind"`
	Client   string               `json:"client,omitempty"`
	Summary  string               `json:"summary"`
	Requests []guard.ShownRequest `json:"requests,omitempty"`
	Files    []guard.ShownFile    `json:"files,omitempty"`
	Flow     *guard.Flow          `json:"flow,omitempty"`
	Human    *guard.Human         `json:"human,omitempty"`
	Cost     *guard.CostQuestion  `json:"cost,omitempty"`
	Rule     string               `json:"rule,omitempty"`
	Reason   string               `json:"reason,omitempty"`
	Detail   string               `json:"detail,omitempty"`
	Scopes   []guard.Scope        `json:"scopes"`
	Grant    string               `json:"grant,omitempty"`
	Signs    []guard.Sign         `json:"signs,omitempty"`
}

type answerRow struct {
	Question string      `json:"question"`
	Answer   string      `json:"answer"` // a choice, "unanswered" or "withdrawn"
	Scope    guard.Scope `json:"scope,omitempty"`
}

// askRecorded puts a question, and records it and how it ended.
func askRecorded(ctx context.Context, queue *ask.Queue, question guard.Question, record func(string, any)) (guard.Answer, error) {
	var id string
	answer, err := queue.AskNoting(ctx, question, func(q guard.Question) {
		id = q.ID
		requests := slices.Clone(q.Requests)
		for i := range requests {
			requests[i].Body = plain.Clip(requests[i].Body, maxKept)
		}
		if q.Kind == guard.KindFlow {
			q.Detail = "" // input to a page, which may be a password; the browser's own row has it masked
		}
		record("question", questionRow{q.ID, q.Kind, q.Client, q.Summary, requests, q.Files, q.Flow, q.Human, q.Cost, q.Rule, q.Reason, plain.Clip(q.Detail, maxKept), q.Scopes, q.Grant, q.Signs})
	})
	row := answerRow{Question: id, Answer: string(answer.Choice)}
	switch {
	case id == "":
		return answer, err
	case fault.Is(err, fault.Unanswered):
		row.Answer = "unanswered"
	case err != nil:
		row.Answer = "withdrawn"
	case answer.Choice == guard.Allow:
		row.Scope = answer.Scope
	}
	record("answer", row)
	return answer, err
}
