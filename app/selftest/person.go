package selftest

import (
	"slices"
	"sync"

	"gatehouse/app/ask"
	"gatehouse/sandbox/guard"
)

// person answers a lab's questions at once: with no, until told what to agree to.
type person struct {
	mu     sync.Mutex
	agrees func(guard.Question) bool
	asked  []guard.Question
}

func (p *person) attend(questions *ask.Queue) (leave func()) {
	return questions.Watch(func(event ask.Event) {
		if !event.Closed {
			questions.Answer(event.Question.ID, guard.Answer{Choice: p.choose(event.Question), Scope: guard.Once})
		}
	})
}

func (p *person) choose(q guard.Question) guard.Choice {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked = append(p.asked, q); p.agrees != nil && p.agrees(q) {
		return guard.Allow
	}
	return guard.Deny
}

func (p *person) agreeTo(agrees func(guard.Question) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.agrees = agrees
}

// agreeOnce says yes to the next question, and no to those after it.
func (p *person) agreeOnce() {
	answered := 0
	p.agreeTo(func(guard.Question) bool {
		answered++
		return answered == 1
	})
}

func (p *person) questions() []guard.Question {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.asked)
}

// teamRule returns a rule of the team's that has raised a question, if one has.
func (p *person) teamRule() string {
	for _, q := range p.questions() {
		if q.Team {
			return q.Rule
		}
	}
	return ""
}
