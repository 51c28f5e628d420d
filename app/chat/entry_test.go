package chat

import (
	"testing"

	"gatehouse/app/agent"
)

func TestOnlyAReadIsCalledOne(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"url":"/a"}`: "Read from the web", `{"method":"get"}`: "Read from the web",
		`{"method":"POST"}`: "Send a request", `{"method":`: "Send a request",
	} {
		state := State{Entries: []Entry{{Kind: Message}}}
		state.take(agent.Event{Type: agent.EventCall, Tool: "fetch", Text: arguments})
		if got := state.Entries[1].Action(); got != want {
			t.Errorf("%s is called %q", arguments, got)
		}
	}
}
