package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
)

const (
	// modernMeta is what each request carries since the revision 2026-07-28.
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	handshake  = `"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"sh","version":"1"}`
)

// wire is a client of `gatehouse mcp` that deals in lines, with no library to mend them.
type wire struct {
	t     *testing.T
	in    io.WriteCloser
	lines chan string
}

func (w *world) wire(args ...string) *wire {
	w.t.Helper()
	bridge := w.command(append([]string{"mcp"}, args...)...)
	in, err := bridge.StdinPipe()
	must(w.t, err)
	out, err := bridge.StdoutPipe()
	must(w.t, err)
	must(w.t, bridge.Start())
	c := &wire{w.t, in, make(chan string, 100)}
	go func() {
		defer close(c.lines)
		lines := bufio.NewScanner(out)
		for lines.Buffer(nil, 1<<20); lines.Scan(); {
			c.lines <- lines.Text()
		}
	}()
	w.t.Cleanup(func() {
		c.rest()
		must(w.t, bridge.Wait())
	})
	return c
}

func rpc(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, id, method, params)
}

func cancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func (c *wire) send(line string) {
	c.t.Helper()
	_, err := fmt.Fprintln(c.in, line)
	must(c.t, err)
}

// ask sends a line, and checks that the next to come back has those parts.
func (c *wire) ask(line string, parts ...string) string {
	c.t.Helper()
	c.send(line)
	reply := receive(c.t, "a reply to "+line, c.lines)
	wantIn(c.t, reply, parts...)
	return reply
}

// rest ends the input, and returns all that the bridge still writes.
func (c *wire) rest() (text string) {
	c.in.Close()
	for line := range c.lines {
		text += line
	}
	return text
}

func TestEachRevisionIsSpoken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const call = `"name":"run_script","arguments":{"code":"return 7"}`
	for asked, given := range map[string]string{
		"2024-11-05": "2024-11-05", "2025-03-26": "2025-03-26", "2025-06-18": "2025-06-18", "2025-11-25": "2025-11-25", "2024-01-01": "2025-11-25",
	} {
		c := w.wire()
		// A client may fall back to the handshake after a probe that it did not wait for.
		c.ask(rpc(1, "server/discover", modernMeta), `"supportedVersions":["2026-07-28"`, `"resultType":"complete"`, `"name":"gatehouse"`)
		c.ask(rpc(2, "initialize", fmt.Sprintf(handshake, asked)), `"protocolVersion":"`+given)
		c.ask(rpc(3, "ping", ""), `"result":{}`)
		c.ask(rpc(4, "prompts/list", ""), `"prompts":[]`)
		wantNowhere(t, c.ask(rpc(5, "tools/call", call), `"structuredContent":{"result":7`), "resultType")
	}

	c := w.wire()
	c.ask(rpc(1, "tools/call", call+","+modernMeta), `"resultType":"complete"`, `"structuredContent":{"result":7`)
	c.ask(rpc(2, "tools/call", `"name":"absent",`+modernMeta), `"resultType":"complete"`, `"isError":true`)
	c.ask(rpc(3, "tools/list", modernMeta), `"resultType":"complete"`, `"cacheScope":"private"`, `"ttlMs":0`)
	c.ask(rpc(4, "prompts/list", modernMeta), "-32601")
	c.ask(rpc(5, "tools/list", strings.Replace(modernMeta, "2026", "2099", 1)), "-32022")
	c.ask(rpc(6, "server/discover", ""), `"id":6`, "-32602")
	c.ask(rpc(7, "subscriptions/listen", `"notifications":{"toolsListChanged":true},`+modernMeta), "notifications/subscriptions/acknowledged")
	w.policy("[tools]\ndeny = [\"fetch\"]")
	wantIn(t, receive(t, "news of the edit", c.lines), "notifications/tools/list_changed", `subscriptionId":7`)
}

func TestNoLineEndsTheBridge(t *testing.T) {
	t.Parallel()
	c := newWorld(t).wire()
	c.ask(rpc(1, "initialize", fmt.Sprintf(handshake, "2025-03-26")), "serverInfo")
	wantNowhere(t, c.ask(`{"jsonrpc":`, "-32700"), `"id"`)
	c.ask(`{"jsonrpc":"1.0","id":2,"method":"ping"}`, "-32600", `"id":2`)
	for _, line := range []string{`{"jsonrpc":"2.0"}`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, `"jsonrpc"`, `["jsonrpc"]`, `[]`} {
		wantNowhere(t, c.ask(line, "-32600"), `"id"`)
	}
	batch := c.ask("["+strings.Join([]string{rpc(3, "ping", ""), cancellation(98), cancellation(99), rpc(4, "ping", ""), rpc(4, "ping", "")}, ",")+"]",
		`"id":3,"result"`, `"id":4,"result"`, "-32600")
	if batch[0] != '[' {
		t.Errorf("the reply to a batch is %s", batch)
	}
}

func TestACancelledCallGetsNoReply(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, c := w.withShop(""), w.serve(), w.wire()
	refund := func(id int, body string) question {
		c.send(rpc(id, "tools/call", `"name":"fetch","arguments":{"service":"shop","method":"POST","url":"/v1/refunds","body":"`+body+`"},`+modernMeta))
		return person.next("request")
	}
	q := refund(1, "cancelled")
	c.send(cancellation(1))
	person.awaitClosed(q)
	person.answer(refund(2, "kept"), "allow", "")
	wantIn(t, receive(t, "a reply", c.lines), `"id":2`)
	if rest := c.rest(); rest != "" {
		t.Errorf("the bridge also wrote %s", rest)
	}
	shop.wantPosts(t, "kept")
}
