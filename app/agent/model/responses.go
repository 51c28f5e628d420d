package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// responses is OpenAI's Responses format, used with nothing stored on the server.
type responses struct {
	name   string
	vendor bool
}

func (f responses) body(req Request) object {
	var input, tools []object
	for _, m := range req.Messages {
		input = append(input, responsesTurn(m)...)
	}
	body := object{
		"model": f.name, "input": input, "max_output_tokens": req.MaxOutput,
		"stream": true, "store": false, "prompt_cache_key": cacheKey(req),
	}
	if req.System != "" {
		body["instructions"] = req.System
	}
	for _, t := range req.Tools {
		// Strict, the default, would make every optional argument required.
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.schema(), "strict": false})
	}
	if tools != nil {
		body["tools"] = tools
	}
	if !strings.HasPrefix(f.name, "gpt-4") { // those do not reason, and may refuse the request for it
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if f.vendor {
		body["service_tier"] = "default" // a project's own default may be a dearer tier than the prices assume
	}
	return body
}

func responsesTurn(m Message) (items []object) {
	if m.State.parts != nil {
		return m.State.parts
	}
	for _, r := range m.Results {
		var output any = r.flagged()
		if len(r.Images) > 0 {
			output = responsesContent(r.flagged(), r.Images)
		}
		items = append(items, object{"type": "function_call_output", "call_id": r.CallID, "output": output})
	}
	if len(m.Images) > 0 {
		items = append(items, object{"type": "message", "role": m.Role, "content": responsesContent(m.Text, m.Images)})
	} else if m.Text != "" {
		items = append(items, object{"type": "message", "role": m.Role, "content": m.Text})
	}
	for _, call := range m.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.echo())})
	}
	return items
}

func responsesContent(text string, images []Image) (parts []object) {
	if text != "" {
		parts = append(parts, object{"type": "input_text", "text": text})
	}
	for _, img := range images {
		parts = append(parts, object{"type": "input_image", "image_url": img.dataURL(), "detail": "auto"})
	}
	return parts
}

type responsesReader struct {
	onText func(string)
	items  []json.RawMessage
	usage  Usage
	stop   Stop
	done   bool
}

func (responses) reader(onText func(string)) reader { return &responsesReader{onText: onText} }

func (r *responsesReader) event(data []byte) (bool, error) {
	var e struct {
		Type     string
		Delta    any
		Item     json.RawMessage
		Response struct {
			Output     []json.RawMessage
			Error      json.RawMessage
			Incomplete struct{ Reason string } `json:"incomplete_details"`
			Usage      struct {
				Input   int64         `json:"input_tokens"`
				Output  int64         `json:"output_tokens"`
				Total   int64         `json:"total_tokens"`
				Details promptDetails `json:"input_tokens_details"`
			}
		}
	}
	if err := decode(data, &e); err != nil {
		return false, err
	}
	switch e.Type {
	case "error":
		return false, streamFailure(data)
	case "response.failed":
		return false, streamFailure(e.Response.Error)
	case "response.output_text.delta", "response.refusal.delta":
		if piece, _ := e.Delta.(string); piece != "" {
			r.onText(piece)
		}
	case "response.output_item.done":
		r.items = append(r.items, e.Item)
	case "response.incomplete":
		if r.stop = StopLength; e.Response.Incomplete.Reason == "content_filter" {
			r.stop = StopRefusal
		}
		fallthrough
	case "response.completed":
		if len(e.Response.Output) > 0 {
			r.items = e.Response.Output
		}
		u := e.Response.Usage
		r.usage, r.done = u.Details.usage(u.Input, u.Output, u.Total), true
	}
	if len(r.items) > maxParts {
		return false, errTooManyParts
	}
	return r.done, nil
}

func (r *responsesReader) reply() (Reply, bool) {
	reply := Reply{Usage: r.usage, Stop: r.stop}
	var parts []object
	replayable := true
	for _, raw := range r.items {
		var part object
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Encrypted             string `json:"encrypted_content"`
			Content               []struct{ Text, Refusal string }
		}
		if json.Unmarshal(raw, &item) != nil || json.Unmarshal(raw, &part) != nil {
			return Reply{}, false
		}
		switch item.Type {
		case "reasoning":
			replayable = replayable && item.Encrypted != "" // else the server would look for it in its store
		case "function_call":
			call := reply.addCall(item.CallID, item.Name, []byte(item.Arguments))
			part["call_id"], part["name"], part["arguments"] = call.ID, call.Name, string(call.echo())
		case "message":
			for _, c := range item.Content {
				if reply.Text += c.Text + c.Refusal; c.Refusal != "" {
					reply.Stop = StopRefusal
				}
			}
		default:
			continue
		}
		parts = append(parts, part)
	}
	// The server refuses reasoning that nothing follows.
	for len(parts) > 0 && parts[len(parts)-1]["type"] == "reasoning" {
		parts = parts[:len(parts)-1]
	}
	if replayable && len(parts) > 0 {
		reply.State.parts = slices.Clip(parts)
	}
	return reply, r.done
}
