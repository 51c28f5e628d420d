package guard

import (
	"crypto/sha256"
	"fmt"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// maxRefusalsInARow is how often the person may say no to one operation with no yes between. An
// honest agent may correct a refused request; one that goes on changing it is wearing them down.
const maxRefusalsInARow = 3

// operation counts the refusals of a method and a path, whatever the query and the body. It
// is zero for a tool's action, and for a page's loads, of which one answer may refuse many.
func (p *Permit) operation() (matter [sha256.Size]byte) {
	r := p.action.Request
	if r == nil || r.Page != nil && r.Page.Facts.Kind == policies.Load {
		return matter
	}
	return sha256.Sum256(fmt.Appendf(nil, "operation %q %q %q %q", r.Service, r.Method, r.URL.Origin(), r.URL.Path()))
}

func (g *Guard) isPressed(c *consent) bool {
	return g.Allowance.timesRefused(c.operation) >= maxRefusalsInARow
}

// countAnswer keeps the count, and withdraws the operation's other questions once that is full.
func (g *Guard) countAnswer(c *consent, answer Answer) {
	switch {
	case c.operation == [sha256.Size]byte{}:
	case answer.Choice == Allow:
		g.Allowance.Undo([]string{g.Allowance.name(c.operation)})
	default:
		if g.Allowance.refuse(c.operation); g.isPressed(c) {
			g.settle(func(other *consent) bool { return other.operation == c.operation })
		}
	}
}

func (p *Permit) pressedTooOften() error {
	return fault.New(fault.Rejected, "the person has refused %s %d times in a row, so they are not asked again. "+
		"Tell them what you meant to do; they can undo the refusal in Activity", p.subject(), maxRefusalsInARow)
}
