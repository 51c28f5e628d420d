package model

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// seal finishes a reply, and notes in its state what a later request needs to know of it.
func (c *client) seal(req Request, r Reply) Reply {
	if r.Stop == "" {
		r.Stop = StopEnd
		if len(r.Calls) > 0 {
			r.Stop = StopTools
		}
	}
	// Some servers fill in a zero for what they do not count.
	if r.Usage.Output == 0 && (r.Text != "" || len(r.Calls) > 0 || r.State.parts != nil) || !r.Usage.Known {
		r.Usage = Usage{}
	}
	if r.State.parts != nil {
		r.State.hidden = cmp.Or(r.Usage.Output, req.MaxOutput)
	}
	r.State.turn = c.turnDigest(r.Message())
	r.State.asked, r.State.prompt = prefixDigests(req)[len(req.Messages)], r.Usage.Prompt()
	return r
}

// withOwnStates drops each state that belongs to another model, or to a turn that has since been changed. Anthropic
// also refuses thinking once anything before it has changed: the instructions, the tools or an earlier message.
func (c *client) withOwnStates(req Request) Request {
	req.Messages = slices.Clone(req.Messages)
	_, boundToPrefix := c.format.(messages)
	prefix := newPrefix(req)
	for i, m := range req.Messages {
		if m.Role != Assistant || m.State.turn != c.turnDigest(m) || boundToPrefix && m.State.asked != prefix.digest() {
			req.Messages[i].State = State{}
		}
		prefix.addSent(req.Messages[i])
	}
	return req
}

// addCall adds a call to the reply, with an ID of its own if the server gave none or gave one twice.
func (r *Reply) addCall(id, name string, arguments []byte) Call {
	if id == "" || slices.ContainsFunc(r.Calls, func(c Call) bool { return c.ID == id }) {
		id = rand.Text()[:9] // some chat templates insist on nine letters and digits
	}
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	r.Calls = append(r.Calls, Call{ID: id, Name: cmp.Or(name, "unnamed"), Arguments: arguments})
	return r.Calls[len(r.Calls)-1]
}

// echo is the arguments as they go back to the server, which would refuse the whole conversation over broken ones.
func (c Call) echo() json.RawMessage {
	if json.Valid(c.Arguments) && bytes.TrimSpace(c.Arguments)[0] == '{' {
		return c.Arguments
	}
	return json.RawMessage("{}")
}

func (t Tool) schema() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// flagged is the result's text for a format with no error flag.
func (r Result) flagged() string {
	if r.IsError {
		return "Error: " + r.Text
	}
	return r.Text
}

func (i Image) base64() string { return base64.StdEncoding.EncodeToString(i.Data) }

func (i Image) dataURL() string { return "data:" + i.MIME + ";base64," + i.base64() }

// cacheKey is the same for all requests that begin alike, which OpenAI then sends to the same cache.
func cacheKey(req Request) string {
	sum := sha256.Sum256([]byte(req.System))
	return "gatehouse-" + hex.EncodeToString(sum[:8])
}
