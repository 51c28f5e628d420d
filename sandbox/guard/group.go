package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gatehouse/sandbox/fault"
)

// A question is put once no request has joined it for gatherPause, or after
// gatherLimit, or when it has maxTogether requests.
const (
	gatherPause = 150 * time.Millisecond
	gatherLimit = time.Second
	maxTogether = 100
)

// clearedByAnother is the answer for all but the first member of a round that
// was answered with Clear. To clear again could lose a mark made in between.
const clearedByAnother Choice = "cleared by another"

// Group lets requests that arrive together share one question. One answer covers
// exactly the requests shown: a later one gets a new question. The zero value is
// ready, and a group belongs to one guard.
type Group struct {
	mu   sync.Mutex
	open map[string]*round // still gathering, by topic
}

// round is one shared question. The group's lock guards it.
type round struct {
	topic    string
	members  []*Question
	began    time.Time
	timer    *time.Timer
	withdraw context.CancelFunc

	done   chan struct{}
	answer Answer
	err    error
}

// ask returns the answer to a question that includes this one. With no group, it is put alone.
func (group *Group) ask(ctx context.Context, g *Guard, question Question) (Answer, error) {
	if group == nil || g.Approver == nil || len(question.Requests) == 0 {
		return g.ask(ctx, question)
	}
	r := group.join(ctx, g, &question)
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	group.mu.Lock()
	defer group.mu.Unlock()
	select {
	case <-r.done:
		answer := r.answer
		r.answer.Scope = Once // the wider rule is made only once
		if answer.Choice == Clear {
			r.answer.Choice = clearedByAnother
		}
		return answer, r.err
	default:
	}
	if r.members = slices.DeleteFunc(r.members, func(q *Question) bool { return q == &question }); len(r.members) == 0 {
		r.withdraw()
		group.seal(r)
	}
	return Answer{}, fault.Interrupted(ctx)
}

func (group *Group) join(ctx context.Context, g *Guard, question *Question) *round {
	group.mu.Lock()
	defer group.mu.Unlock()
	topic := ""
	if question.Flow != nil {
		topic = question.Summary
	}
	r := group.open[topic]
	if r == nil {
		// The question outlives its first member, and is withdrawn with its last.
		shared, withdraw := context.WithCancel(context.WithoutCancel(ctx))
		r = &round{topic: topic, began: time.Now(), timer: time.NewTimer(gatherPause), withdraw: withdraw, done: make(chan struct{})}
		if group.open == nil {
			group.open = map[string]*round{}
		}
		group.open[topic] = r
		go group.put(shared, g, r)
	}
	if r.members = append(r.members, question); len(r.members) == maxTogether {
		group.seal(r)
	}
	r.timer.Reset(min(gatherPause, gatherLimit-time.Since(r.began)))
	return r
}

// seal lets no more requests join. The caller holds the lock.
func (group *Group) seal(r *round) {
	if group.open[r.topic] == r {
		delete(group.open, r.topic)
	}
}

func (group *Group) put(ctx context.Context, g *Guard, r *round) {
	defer r.withdraw()
	select {
	case <-r.timer.C:
	case <-ctx.Done():
	}
	group.mu.Lock()
	group.seal(r)
	members := slices.Clone(r.members)
	group.mu.Unlock()
	if len(members) == 0 {
		return
	}
	question := merge(members)
	answer, err := g.ask(ctx, question)
	if !slices.Contains(question.Scopes, answer.Scope) {
		answer.Scope = Once
	}
	group.mu.Lock()
	defer group.mu.Unlock()
	r.answer, r.err = answer, err
	close(r.done)
}

// merge words one question for several. A wider scope is offered only if it makes the same rule for all.
func merge(members []*Question) Question {
	if len(members) == 1 {
		return *members[0]
	}
	q := Question{Kind: members[0].Kind, Flow: members[0].Flow, Summary: members[0].Summary, Scopes: members[0].Scopes, Grant: members[0].Grant}
	var rules, reasons []string
	for _, member := range members {
		q.Requests = append(q.Requests, member.Requests...)
		q.Signs = appendNew(q.Signs, member.Signs...)
		q.topics = append(q.topics, member.topics...)
		q.Team = q.Team || member.Team
		q.Files = appendNew(q.Files, member.Files...)
		rules, reasons = appendNew(rules, member.Rule), appendNew(reasons, member.Reason)
		if member.Grant != q.Grant || !slices.Equal(member.Scopes, q.Scopes) {
			q.Scopes, q.Grant = []Scope{Once}, ""
		}
	}
	if q.Flow == nil {
		q.Summary += fmt.Sprintf(", and %d more", len(q.Requests)-1)
	}
	q.Rule, q.Reason = strings.Join(rules, "; "), strings.Join(reasons, "; ")
	return q
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
