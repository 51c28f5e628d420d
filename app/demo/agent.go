package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/home"
	"gatehouse/app/tools"
	"gatehouse/internal/version"
	"gatehouse/sandbox/fault"
)

// agent is an MCP client that keeps all that it is told.
type agent struct {
	session *sdk.ClientSession
	seen    bytes.Buffer
	// pending is called each time that a call has not finished yet.
	pending func()
}

// outcome is a call's result as a model would read it.
type outcome struct {
	text string
	code fault.Code // empty for a success
}

// bridgeCommand is `gatehouse mcp`, as an MCP client would start it.
func bridgeCommand(h home.Home) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self, "mcp")
	// In a session with no display, a bridge that loses its core starts no tray app to outlive the demo.
	command.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+h.Run(), "DISPLAY=", "WAYLAND_DISPLAY=")
	return command, nil
}

func (a *agent) connect(ctx context.Context, transport sdk.Transport) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "Scripted demo agent", Version: version.Version}, nil)
	if a.session, err = client.Connect(ctx, transport, nil); err != nil {
		return fmt.Errorf("connect to `gatehouse mcp`: %w", err)
	}
	return nil
}

// call calls a tool, and waits for as long as it is pending.
func (a *agent) call(ctx context.Context, tool string, args map[string]any) (outcome, error) {
	for {
		result, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			a.seen.WriteString(err.Error())
			return outcome{}, fmt.Errorf("call %s: %w", tool, err)
		}
		if err := json.NewEncoder(&a.seen).Encode(result); err != nil {
			return outcome{}, err
		}
		got := outcomeOf(result)
		var later struct{ Pending string }
		if json.Unmarshal([]byte(got.text), &later) != nil || later.Pending == "" {
			return got, nil
		}
		a.pending()
		tool, args = tools.Wait, map[string]any{"id": later.Pending}
	}
}

func outcomeOf(result *sdk.CallToolResult) (got outcome) {
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			got.text += text.Text
		}
	}
	if result.IsError {
		got.code = fault.Invalid
		if code, _, found := strings.Cut(got.text, ": "); found && code != "" {
			got.code = fault.Code(code)
		}
	}
	return got
}

// result returns what a script returned, or all of any other tool's result.
func (o outcome) result() []byte {
	var script struct{ Result json.RawMessage }
	if json.Unmarshal([]byte(o.text), &script) == nil && script.Result != nil {
		return script.Result
	}
	return []byte(o.text)
}
