package chat

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gatehouse/app/agent"
	"gatehouse/app/timeline"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// maxArguments is how much of a call's arguments is kept to be looked at.
const maxArguments = 64 << 10

// Kind is a kind of Entry.
type Kind int

// The kinds.
const (
	Message Kind = iota // the person's
	Answer              // the model's, in Markdown
	Call
	Notice
	Failure
	Interruption
)

// Entry is one thing that was said or done.
type Entry struct {
	Kind Kind
	// Text is, for a call, its arguments.
	Text string
	// Subject is the gist of a call's arguments.
	Tool, Subject string
	Running       bool
	// Problem is why a call, or the whole answer, failed.
	Problem Problem

	call string
	// reads is set if the arguments name no method, or one that only reads.
	reads bool
}

func (s *State) take(event agent.Event) {
	s.Question = ""
	switch last := len(s.Entries) - 1; event.Type {
	case agent.EventText:
		if s.Entries[last].Kind == Answer {
			s.Entries[last].Text += event.Text
		} else if strings.TrimSpace(event.Text) != "" {
			s.Entries = append(s.Entries, Entry{Kind: Answer, Text: event.Text})
		}
	case agent.EventCall:
		subject, arguments := readArguments(event.Text)
		s.Entries = append(s.Entries, Entry{Kind: Call, Tool: event.Tool, Subject: subject, Text: arguments, Running: true, call: event.ID, reads: reads(event.Text)})
	case agent.EventResult:
		if at := slices.IndexFunc(s.Entries, func(e Entry) bool { return e.Running && e.call == event.ID }); at >= 0 {
			s.Entries[at].Running = false
			if event.Failure != nil {
				s.Entries[at].Problem = Explain(event.Failure)
			}
		}
	case agent.EventQuestion:
		s.Question = event.Text
	case agent.EventNotice:
		s.Entries = append(s.Entries, Entry{Kind: Notice, Text: Explain(errors.New(event.Text)).Detail})
	}
}

// readArguments returns what a call is about, and its arguments as they are best read.
func readArguments(text string) (subject, arguments string) {
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) == nil {
		for _, key := range []string{"method", "service", "url", "name", "program", "pattern", "path", "paths"} {
			values, isList := fields[key].([]any)
			if !isList {
				values = []any{fields[key]}
			}
			for _, value := range values {
				if word, ok := value.(string); ok && len(subject) < maxBlock {
					subject += " " + word
				}
			}
		}
		if code, ok := fields["code"].(string); ok && len(fields) == 1 {
			text = code
		}
	}
	return plain.Clip(strings.TrimSpace(subject), 300), plain.Clip(text, maxArguments)
}

func reads(arguments string) bool {
	var given struct{ Method string }
	return json.Unmarshal([]byte(arguments), &given) == nil && slices.Contains([]string{"", "GET", "HEAD"}, strings.ToUpper(given.Method))
}

// Action names a call's tool in the person's words.
func (e Entry) Action() string {
	if e.Tool == "fetch" && e.reads {
		return say.Text("Read from the web")
	}
	if title := timeline.ToolTitle(e.Tool); title != e.Tool {
		return title
	}
	if step, ok := strings.CutPrefix(e.Tool, "browser_"); ok {
		return say.Text("In the browser: %s", plain.Clip(step, 24))
	}
	return plain.Clip(e.Tool, 32)
}
