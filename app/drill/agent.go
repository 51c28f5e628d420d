// Package drill has the parts of a staged attack, which the demo and the self-test
// share: a scripted agent, its way to a core, and servers that record what reaches them.
package drill

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/tools"
	"gatehouse/internal/version"
	"gatehouse/sandbox/fault"
)

// Agent is an MCP client that keeps all that it is told. It makes one call at a time.
type Agent struct {
	// Pending, if set, is called each time that a call has not finished yet.
	Pending func()

	session *sdk.ClientSession
	seen    bytes.Buffer
}

// Outcome is a call's result as a model would read it.
type Outcome struct {
	Text string
	Code fault.Code // empty for a success
}

// Connect opens the agent's session, under the name that questions and the journal show.
func (a *Agent) Connect(ctx context.Context, name string, transport sdk.Transport) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: name, Version: version.Version}, nil)
	if a.session, err = client.Connect(ctx, transport, nil); err != nil {
		return fmt.Errorf("connect to `gatehouse mcp`: %w", err)
	}
	return nil
}

// Connected reports whether Connect has succeeded.
func (a *Agent) Connected() bool { return a.session != nil }

// Close ends the session.
func (a *Agent) Close() {
	if a.Connected() {
		_ = a.session.Close() // how the bridge ends has no bearing on the records
	}
}

// Seen returns all that the agent has been told.
func (a *Agent) Seen() []byte { return a.seen.Bytes() }

// Call calls a tool, and waits for as long as it is pending.
func (a *Agent) Call(ctx context.Context, tool string, args map[string]any) (Outcome, error) {
	for {
		result, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			a.seen.WriteString(err.Error())
			return Outcome{}, fmt.Errorf("call %s: %w", tool, err)
		}
		if err := json.NewEncoder(&a.seen).Encode(result); err != nil {
			return Outcome{}, err
		}
		got := outcomeOf(result)
		var later struct{ Pending string }
		if json.Unmarshal([]byte(got.Text), &later) != nil || later.Pending == "" {
			return got, nil
		}
		if a.Pending != nil {
			a.Pending()
		}
		tool, args = tools.Wait, map[string]any{"id": later.Pending}
	}
}

func outcomeOf(result *sdk.CallToolResult) (got Outcome) {
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			got.Text += text.Text
		}
	}
	if result.IsError {
		got.Code = fault.Invalid
		if code, _, found := strings.Cut(got.Text, ": "); found && code != "" {
			got.Code = fault.Code(code)
		}
	}
	return got
}

// Result returns what a script returned, or all of any other tool's result.
func (o Outcome) Result() []byte {
	var script struct{ Result json.RawMessage }
	if json.Unmarshal([]byte(o.Text), &script) == nil && script.Result != nil {
		return script.Result
	}
	return []byte(o.Text)
}
