package cli

import (
	"fmt"
	"strings"

	"gatehouse/app/agent"
	"gatehouse/internal/plain"
	"gatehouse/policies"
)

// chatScreen prints what the agent does. All that the model wrote stays text.
type chatScreen struct {
	env     *environment
	asJSON  bool
	spent   policies.Money // as last shown
	midLine bool           // the model's text has not ended its line
}

func (s *chatScreen) show(event agent.Event) {
	if s.asJSON {
		_ = s.env.printJSON(event) // a reader that has gone is no reason to stop the task
		return
	}
	switch event.Type {
	case agent.EventText:
		fmt.Fprint(s.env.out, plain.Text(event.Text))
		s.midLine = !strings.HasSuffix(event.Text, "\n")
	case agent.EventCall:
		s.aside("→ %s %s", event.Tool, plain.Clip(event.Text, 160))
	case agent.EventResult:
		if event.Text != "" {
			s.aside("✗ %s: %s", event.Tool, plain.Clip(event.Text, 300))
		}
	case agent.EventCost:
		if event.Spent != s.spent {
			s.spent = event.Spent
			s.aside("$%.4f so far", float64(event.Spent)/float64(policies.Dollar))
		}
	case agent.EventQuestion:
		if s.endLine(); !s.env.asksHere {
			s.aside("Waiting for your answer, in the Gatehouse window or `gatehouse serve`: %s", event.Text)
		}
	default:
		s.aside("%s", event.Text)
	}
}

func (s *chatScreen) aside(format string, args ...any) {
	s.endLine()
	fmt.Fprintln(s.env.errOut, "  "+plain.Line(fmt.Sprintf(format, args...)))
}

func (s *chatScreen) endLine() {
	if s.midLine {
		fmt.Fprintln(s.env.out)
		s.midLine = false
	}
}
