package modeltest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"gatehouse/app/agent/model"
)

// checker collects what a request should have had, and the conversation that it holds.
type checker struct {
	missing  []string
	messages []model.Message
	prefix   fingerprint // of what has been read so far
}

// fingerprint stands for the beginning of a request, whatever its cache marks.
type fingerprint [sha256.Size]byte

func (f *fingerprint) add(parts ...any) {
	data, _ := json.Marshal(parts) // they were read from JSON
	*f = sha256.Sum256(append(f[:], data...))
}

func (f *fingerprint) String() string { return hex.EncodeToString(f[:8]) }

func (c *checker) need(ok bool, what string) {
	if !ok {
		c.missing = append(c.missing, what)
	}
}

// turn is the message being read, which is a new one if the role changes.
func (c *checker) turn(role model.Role) *model.Message {
	c.need(role == model.User || role == model.Assistant, "a known role")
	if len(c.messages) == 0 || c.messages[len(c.messages)-1].Role != role {
		c.messages = append(c.messages, model.Message{Role: role})
	}
	return &c.messages[len(c.messages)-1]
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// conversation checks the rules that all formats share.
func (c *checker) conversation(req model.Request) {
	c.need(req.MaxOutput > 0, "an output limit")
	c.need(len(req.Messages) > 0 && req.Messages[len(req.Messages)-1].Role == model.User, "the user's turn at the end")
	for _, t := range req.Tools {
		var schema struct{ Type string }
		c.need(toolName.MatchString(t.Name), "a valid tool name")
		c.need(json.Unmarshal(t.Schema, &schema) == nil && schema.Type == "object", "an object's schema for "+t.Name)
	}
	var open []string
	for _, m := range req.Messages {
		var answered []string
		for _, r := range m.Results {
			answered = append(answered, r.CallID)
		}
		slices.Sort(open)
		slices.Sort(answered)
		c.need(slices.Equal(open, answered), "one result for each call, in the next turn")
		open = nil
		for _, call := range m.Calls {
			c.need(call.ID != "" && !slices.Contains(open, call.ID), "a unique ID for each call")
			c.need(json.Valid(call.Arguments) && call.Arguments[0] == '{', "an object as a call's arguments")
			open = append(open, call.ID)
		}
	}
}

// node has the fields of every message, item, block and tool of the three formats.
type node struct {
	Type, ID, Name, Description, Text, Refusal, Arguments, Thinking, Signature string

	Role              model.Role
	Content, Output   content
	Summary           []node
	Function          *node
	Input, Parameters json.RawMessage
	Source            struct {
		MIME string `json:"media_type"`
		Data []byte
	}
	Schema     json.RawMessage `json:"input_schema"`
	ImageURL   any             `json:"image_url"`
	Calls      []node          `json:"tool_calls"`
	CallID     string          `json:"call_id"`
	ToolUseID  string          `json:"tool_use_id"`
	ToolCallID string          `json:"tool_call_id"`
	IsError    bool            `json:"is_error"`
	Encrypted  string          `json:"encrypted_content"`
}

// content is a list of blocks, or a string that stands for one.
type content []node

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "string", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]node)(c))
}

type envelope struct {
	Model, Instructions    string
	System                 content
	Messages, Input, Tools []node
	Stream                 bool
	Store                  *bool
	MaxTokens              int64 `json:"max_tokens"`
	MaxCompletion          int64 `json:"max_completion_tokens"`
	MaxOutput              int64 `json:"max_output_tokens"`
	Options                struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
}

func (c *checker) open(body []byte) (e envelope) {
	c.need(json.Unmarshal(body, &e) == nil, "fields of the right types")
	c.need(e.Model != "" && e.Stream, "a model and stream")
	return e
}

// read takes the text and pictures out of blocks, which must be of the given types.
func (c *checker) read(blocks content, types ...string) (text string, images []model.Image) {
	for _, b := range blocks {
		c.need(b.Type == "string" || slices.Contains(types, b.Type), "another type of block than "+b.Type)
		text += b.Text + b.Refusal
		url, _ := b.ImageURL.(string)
		if wrapped, ok := b.ImageURL.(object); ok && b.Type == "image_url" {
			url, _ = wrapped["url"].(string)
		}
		switch b.Type {
		case "text":
			c.need(strings.TrimSpace(b.Text) != "", "text in each text block")
		case "image":
			images = append(images, model.Image(b.Source))
		case "image_url", "input_image":
			mime, encoded, ok := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
			data, err := base64.StdEncoding.DecodeString(encoded)
			c.need(ok && err == nil, "a data URL for each picture")
			images = append(images, model.Image{MIME: mime, Data: data})
		}
	}
	return text, images
}

func (c *checker) say(role model.Role, blocks content, types ...string) {
	text, images := c.read(blocks, types...)
	m := c.turn(role)
	m.Text, m.Images = m.Text+text, append(m.Images, images...)
}

func (c *checker) call(id, name string, arguments []byte) {
	m := c.turn(model.Assistant)
	m.Calls = append(m.Calls, model.Call{ID: id, Name: name, Arguments: arguments})
}

func (c *checker) result(r model.Result, blocks content, types ...string) {
	r.Text, r.Images = c.read(blocks, types...)
	m := c.turn(model.User)
	c.need(m.Text == "" && m.Images == nil, "results before anything else in their turn")
	m.Results = append(m.Results, r)
}

func readAnthropic(c *checker, body []byte) model.Request {
	e := c.open(body)
	c.need(bytes.Count(body, []byte(`"cache_control":`)) <= 4, "at most four cache marks")
	req := model.Request{MaxOutput: e.MaxTokens}
	req.System, _ = c.read(e.System, "text")
	for _, t := range e.Tools {
		req.Tools = append(req.Tools, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	c.prefix.add(e.System, e.Tools)
	for _, m := range e.Messages {
		c.need(len(m.Content) > 0, "content in each message")
		for _, b := range m.Content {
			switch b.Type {
			case "thinking":
				c.need(b.Signature == sealed(c.prefix.String()+b.Thinking), "thinking as it was signed, with nothing before it changed")
			case "tool_use":
				c.call(b.ID, b.Name, b.Input)
			case "tool_result":
				c.result(model.Result{CallID: b.ToolUseID, IsError: b.IsError}, b.Content, "text", "image")
			default:
				c.say(m.Role, content{b}, "text", "image")
			}
		}
		c.prefix.add(m)
	}
	req.Messages = c.messages
	return req
}

func readResponses(c *checker, body []byte) model.Request {
	e := c.open(body)
	c.need(e.Store != nil && !*e.Store, "store: false")
	c.need(e.MaxOutput >= 16, "an output limit of at least 16")
	req := model.Request{System: e.Instructions, MaxOutput: e.MaxOutput}
	for _, t := range e.Tools {
		c.need(t.Type == "function", "function tools")
		req.Tools = append(req.Tools, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Parameters})
	}
	for i, item := range e.Input {
		switch {
		case item.Type == "reasoning":
			c.need(len(item.Summary) == 1 && item.Encrypted == sealed(item.Summary[0].Text), "reasoning as it was encrypted")
			c.need(i+1 < len(e.Input) && e.Input[i+1].ID != "", "the item that followed the reasoning")
		case item.Type == "function_call":
			c.call(item.CallID, item.Name, []byte(item.Arguments))
		case item.Type == "function_call_output":
			c.result(model.Result{CallID: item.CallID}, item.Output, "input_text", "input_image")
		case item.Role == model.Assistant:
			c.say(item.Role, item.Content, "output_text", "refusal")
		default:
			c.say(item.Role, item.Content, "input_text", "input_image")
		}
	}
	req.Messages = c.messages
	return req
}

func readChat(c *checker, body []byte) model.Request {
	e := c.open(body)
	c.need(e.Options.Usage, "stream_options.include_usage")
	req := model.Request{MaxOutput: cmp.Or(e.MaxCompletion, e.MaxTokens)}
	for _, t := range e.Tools {
		f := cmp.Or(t.Function, &node{})
		req.Tools = append(req.Tools, model.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters})
	}
	for _, m := range e.Messages {
		switch m.Role {
		case "system":
			req.System, _ = c.read(m.Content, "text")
		case "tool":
			c.result(model.Result{CallID: m.ToolCallID}, m.Content, "text")
		default:
			c.say(m.Role, m.Content, "text", "image_url")
		}
		for _, call := range m.Calls {
			f := cmp.Or(call.Function, &node{})
			c.call(call.ID, f.Name, []byte(f.Arguments))
		}
	}
	req.Messages = c.messages
	return req
}
