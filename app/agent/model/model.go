// Package model talks to a language model through one interface, in three wire formats: Anthropic's Messages, OpenAI's
// Responses, and the Chat Completions that Ollama, llama.cpp and other servers offer.
//
// It makes one attempt for each call and never retries, so that its caller can reserve the cost of every attempt.
package model

import (
	"context"
	"encoding/json"
)

// MinOutput is the lowest output limit that every format accepts.
const MinOutput = 16

// Client is one model on one server. It is safe for concurrent use.
type Client interface {
	// Stream sends the request once, and hands onText (which may be nil) each piece of the answer as it comes.
	// Every error is an *Error, and comes with an empty Reply.
	Stream(ctx context.Context, req Request, onText func(string)) (Reply, error)
	// Bound is the most input tokens, cached or not, that the request can be billed for. It ignores MaxOutput.
	// It is close to the real figure when the request only adds to an earlier one and its Reply.Message.
	Bound(req Request) int64
}

// Request is a conversation so far.
type Request struct {
	System    string
	Messages  []Message
	Tools     []Tool
	MaxOutput int64 // tokens, reasoning included; at least MinOutput
}

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage // a JSON Schema of an object
}

// Role says who wrote a message.
type Role string

// The roles. Results of calls come from the User.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn. The message after one with Calls must have a Result for each of them.
type Message struct {
	Role Role
	Text string

	Results []Result // the user's only; sent before Text and Images
	Images  []Image  // the user's only

	Calls []Call // the assistant's only
	State State  // the assistant's only; left out of a request once the server would no longer take it
}

// Call is the model's wish to run a tool.
type Call struct {
	ID, Name  string          // the ID is never empty, and is unique in its reply
	Arguments json.RawMessage // as the model wrote them, so maybe not valid JSON; {} if it wrote none
}

// Result answers a Call.
type Result struct {
	CallID  string
	Text    string
	Images  []Image
	IsError bool
}

// Image is a PNG, JPEG, GIF or WebP picture.
type Image struct {
	MIME string
	Data []byte
}

// Stop says why a reply ended.
type Stop string

// The reasons for a reply to end.
const (
	StopEnd     Stop = "end"     // the model has finished
	StopTools   Stop = "tools"   // it waits for the results of its calls
	StopLength  Stop = "length"  // it ran out of room; its last call may be unfinished
	StopRefusal Stop = "refusal" // it, or the provider's filter, declined
)

// Reply is the model's whole answer.
type Reply struct {
	Text  string
	Calls []Call
	Stop  Stop
	Usage Usage
	State State
}

// Message is the reply as a turn of the next request.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, Calls: r.Calls, State: r.State}
}

// Usage counts tokens. No token is in two counts.
type Usage struct {
	Input, CacheRead, CacheWriteShort, CacheWriteLong int64
	Output                                            int64 // reasoning included
	Known                                             bool  // if not, the call must count as its worst case
}

// Prompt is all the input, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWriteShort + u.CacheWriteLong }

// checked returns u as known if a real call can have had these counts.
func (u Usage) checked() Usage {
	const absurd = 1 << 31
	counts := []int64{u.Input, u.CacheRead, u.CacheWriteShort, u.CacheWriteLong, u.Output}
	for _, n := range counts {
		if n < 0 || n > absurd {
			return Usage{}
		}
	}
	u.Known = u.Prompt() > 0
	return u
}

// State is what a reply carries besides its text and calls, such as signed or encrypted reasoning.
type State struct {
	parts  []object // the turn in the provider's own form; nil if text and calls say it all
	hidden int64    // the most tokens that its reasoning adds to a later request
	turn   digest   // of the model, text and calls that parts belong to
	asked  digest   // of the request that it answered
	prompt int64    // the tokens of that request; 0 if unknown
}

// Carries reports whether the state adds anything to a request.
func (s State) Carries() bool { return s.parts != nil }

// object is a JSON object on its way to a server.
type object = map[string]any
