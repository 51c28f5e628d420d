package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// A client speaks JSON-RPC, one message a line, to a program that it starts.
// Every side is driven by it, and it is small so as to add little to any.
type client struct {
	command *exec.Cmd
	stdin   io.Closer
	send    *json.Encoder
	receive *json.Decoder
	lastID  int
}

type object = map[string]any

func start(command *exec.Cmd) (*client, error) {
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w; `make bench` builds and installs what is needed", err)
	}
	return &client{command: command, stdin: stdin, send: json.NewEncoder(stdin), receive: json.NewDecoder(stdout)}, nil
}

// close hangs up, and kills a program that does not take the hint.
func (c *client) close() {
	_ = c.stdin.Close()
	patience := time.AfterFunc(5*time.Second, func() { _ = c.command.Process.Kill() })
	defer patience.Stop()
	_ = c.command.Wait() // its work was checked as it was done
}

func (c *client) request(method string, params object, result any) error {
	c.lastID++
	if err := c.send.Encode(object{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params}); err != nil {
		return fmt.Errorf("send %s: %w", method, err)
	}
	for {
		var message struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		switch err := c.receive.Decode(&message); {
		case err != nil:
			return fmt.Errorf("read the answer to %s: %w", method, err)
		case message.Method != "" || message.ID != c.lastID:
			continue
		case message.Error != nil:
			return fmt.Errorf("%s failed: %s", method, message.Error)
		}
		return json.Unmarshal(message.Result, result)
	}
}

// connect starts an MCP server and greets it.
func connect(server *exec.Cmd) (*client, error) {
	c, err := start(server)
	if err != nil {
		return nil, err
	}
	err = c.request("initialize", object{
		"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"},
	}, &struct{}{})
	if err == nil {
		err = c.send.Encode(object{"jsonrpc": "2.0", "method": "notifications/initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// expectTool lists the server's tools, and fails unless name is among them.
func (c *client) expectTool(name string) error {
	var list struct{ Tools []struct{ Name string } }
	if err := c.request("tools/list", object{}, &list); err != nil {
		return err
	}
	for _, tool := range list.Tools {
		if tool.Name == name {
			return nil
		}
	}
	return fmt.Errorf("the tool list lacks %s: %v", name, list.Tools)
}

// call runs a tool, and reads its structured result into value.
func (c *client) call(tool string, arguments object, value any) error {
	result := struct {
		IsError           bool
		Content           json.RawMessage
		StructuredContent any
	}{StructuredContent: value}
	err := c.request("tools/call", object{"name": tool, "arguments": arguments}, &result)
	if err == nil && result.IsError {
		err = fmt.Errorf("%s failed: %s", tool, result.Content)
	}
	return err
}

// runScript fails unless the script returns want.
func (c *client) runScript(arguments object, want int) error {
	var got struct{ Result int }
	if err := c.call("run_script", arguments, &got); err != nil {
		return err
	}
	return expect("the script's result", got.Result, want)
}

func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s is %d, not %d", what, got, want)
	}
	return nil
}
