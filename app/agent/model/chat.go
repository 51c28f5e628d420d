package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

// chat is the Chat Completions format.
type chat struct {
	name   string
	vendor bool
	// limitField is the one name for the output limit that the server takes, once it has refused the other.
	limitField atomic.Pointer[string]
}

func (f *chat) body(req Request) object {
	var turns, tools []object
	if req.System != "" {
		turns = append(turns, object{"role": "system", "content": req.System})
	}
	for _, m := range req.Messages {
		turns = append(turns, chatTurn(m)...)
	}
	body := object{"model": f.name, "messages": turns, "stream": true, "stream_options": object{"include_usage": true}}
	for _, t := range req.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.schema()}})
	}
	if tools != nil {
		body["tools"] = tools
	}
	switch field := f.limitField.Load(); {
	case f.vendor:
		body["max_completion_tokens"], body["prompt_cache_key"] = req.MaxOutput, cacheKey(req)
		body["store"], body["service_tier"] = false, "default"
	case field != nil:
		body[*field] = req.MaxOutput
	default: // a server ignores the name that it does not know, and would then have no limit at all
		body["max_completion_tokens"], body["max_tokens"] = req.MaxOutput, req.MaxOutput
	}
	return body
}

// adapt learns from a server that refuses one of the limit's names, and makes that failure one to try again.
func (f *chat) adapt(e *Error) {
	said := strings.ToLower(e.Message)
	if f.vendor || e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity ||
		!mentions(said, "max_completion_tokens") ||
		!mentions(said, "support", "both", "same time", "extra", "unknown", "unrecognized") {
		return
	}
	field := "max_tokens"
	if mentions(said, "use 'max_completion_tokens'") {
		field = "max_completion_tokens"
	}
	if f.limitField.CompareAndSwap(nil, &field) {
		e.Kind = Busy
	}
}

func chatTurn(m Message) (turns []object) {
	if m.State.parts != nil {
		return m.State.parts
	}
	if m.Role == Assistant {
		if m.Text == "" && len(m.Calls) == 0 {
			return nil
		}
		return []object{chatAssistant(m.Text, m.Calls, nil)}
	}
	// A tool's message holds only text, so its pictures follow in the user's.
	var parts []object
	for _, r := range m.Results {
		turns = append(turns, object{"role": "tool", "tool_call_id": r.CallID, "content": r.flagged()})
		if len(r.Images) > 0 {
			parts = append(parts, chatContent("The tool's result, continued:", r.Images)...)
		}
	}
	if len(parts)+len(m.Images) > 0 {
		return append(turns, object{"role": "user", "content": append(parts, chatContent(m.Text, m.Images)...)})
	}
	if m.Text != "" {
		turns = append(turns, object{"role": "user", "content": m.Text})
	}
	return turns
}

func chatContent(text string, images []Image) (parts []object) {
	if text != "" {
		parts = append(parts, object{"type": "text", "text": text})
	}
	for _, img := range images {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": img.dataURL()}})
	}
	return parts
}

// chatAssistant writes the model's turn; extras holds, by call ID, what the server wants back with a call.
func chatAssistant(text string, calls []Call, extras map[string]json.RawMessage) object {
	var list []object
	for _, call := range calls {
		entry := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(call.echo())}}
		if extra := extras[call.ID]; extra != nil {
			entry["extra_content"] = extra
		}
		list = append(list, entry)
	}
	turn := object{"role": "assistant", "content": text}
	if list != nil {
		turn["tool_calls"] = list
	}
	return turn
}

type chatReader struct {
	onText    func(string)
	text      strings.Builder
	reasoning map[string][]byte // by the name of its field, under which the server reads it back
	calls     []*chatCall
	usage     Usage
	finish    string
	refused   bool
}

// chatCall is a fragment of a call, or a call put together from fragments.
type chatCall struct {
	Index    int
	ID       string
	Extra    json.RawMessage `json:"extra_content"`
	Function struct {
		Name      string
		Arguments json.RawMessage // a string by the documents, and an object from some servers
	}

	arguments []byte
}

func (*chat) reader(onText func(string)) reader {
	return &chatReader{onText: onText, reasoning: map[string][]byte{}}
}

func (r *chatReader) event(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var e struct {
		Error   any
		Choices []struct {
			Finish string `json:"finish_reason"`
			Delta  struct {
				Content, Refusal string
				Reasoning        any        // Ollama's
				ReasoningContent any        `json:"reasoning_content"` // llama.cpp's
				Calls            []chatCall `json:"tool_calls"`
			}
		}
		Usage *struct {
			Input   int64         `json:"prompt_tokens"`
			Output  int64         `json:"completion_tokens"`
			Total   int64         `json:"total_tokens"`
			Details promptDetails `json:"prompt_tokens_details"`
		}
	}
	if err := decode(data, &e); err != nil {
		return false, err
	}
	if e.Error != nil {
		return false, streamFailure(data)
	}
	for _, choice := range e.Choices {
		d := choice.Delta
		if piece := d.Content + d.Refusal; piece != "" {
			r.text.WriteString(piece)
			r.onText(piece)
		}
		r.reason("reasoning", d.Reasoning)
		r.reason("reasoning_content", d.ReasoningContent)
		r.finish, r.refused = cmp.Or(choice.Finish, r.finish), r.refused || d.Refusal != ""
		for _, fragment := range d.Calls {
			if r.merge(fragment); len(r.calls) > maxParts {
				return false, errTooManyParts
			}
		}
	}
	// A count from before the end is only a running one.
	if u := e.Usage; u != nil && r.finish != "" {
		r.usage = u.Details.usage(u.Input, u.Output, u.Total)
	}
	return false, nil
}

func (r *chatReader) reason(field string, piece any) {
	if text, _ := piece.(string); text != "" {
		r.reasoning[field] = append(r.reasoning[field], text...)
	}
}

func (r *chatReader) merge(f chatCall) {
	call := r.continued(f)
	if call == nil {
		call = &chatCall{Index: f.Index}
		r.calls = append(r.calls, call)
	}
	call.ID, call.Function.Name = cmp.Or(call.ID, f.ID), cmp.Or(call.Function.Name, f.Function.Name)
	if f.Extra != nil {
		call.Extra = f.Extra
	}
	var piece string
	if json.Unmarshal(f.Function.Arguments, &piece) != nil {
		piece = string(f.Function.Arguments)
	}
	call.arguments = append(call.arguments, piece...)
}

// continued finds the call that a fragment belongs to, if it has begun. Some servers give every call the index 0, so a
// new ID, or a name and arguments after whole arguments, begins another.
func (r *chatReader) continued(f chatCall) *chatCall {
	for _, call := range slices.Backward(r.calls) {
		if call.Index != f.Index || f.ID != "" && call.ID != "" && f.ID != call.ID {
			continue
		}
		if f.Function.Name != "" && len(f.Function.Arguments) > len(`""`) && string(f.Function.Arguments) != "null" && json.Valid(call.arguments) {
			return nil
		}
		return call
	}
	return nil
}

func (r *chatReader) reply() (Reply, bool) {
	reply := Reply{Text: r.text.String(), Usage: r.usage}
	extras := map[string]json.RawMessage{}
	slices.SortStableFunc(r.calls, func(a, b *chatCall) int { return cmp.Compare(a.Index, b.Index) })
	for _, c := range r.calls {
		if call := reply.addCall(c.ID, c.Function.Name, c.arguments); c.Extra != nil {
			extras[call.ID] = c.Extra
		}
	}
	// Servers that reason between calls want the reasoning back with them.
	if len(reply.Calls) > 0 && len(extras)+len(r.reasoning) > 0 {
		turn := chatAssistant(reply.Text, reply.Calls, extras)
		for field, text := range r.reasoning {
			turn[field] = string(text)
		}
		reply.State.parts = []object{turn}
	}
	switch {
	case r.refused, r.finish == "content_filter":
		reply.Stop = StopRefusal
	case r.finish == "length":
		reply.Stop = StopLength
	}
	return reply, r.finish != "" && r.finish != "error"
}
