package model

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// messages is Anthropic's Messages format.
type messages struct{ name string }

func (f messages) body(req Request) object {
	body := object{"model": f.name, "max_tokens": req.MaxOutput, "stream": true}
	if system := anthropicBlocks(req.System, nil); system != nil {
		body["system"] = cacheUpTo(system)
	}
	var tools, turns []object
	for _, t := range req.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.schema()})
	}
	if tools != nil {
		body["tools"] = cacheUpTo(tools)
	}
	// The newest turn is written to the cache. The one before is marked to be read from it, since the server looks
	// back only twenty blocks by itself.
	marks := 2
	for _, m := range slices.Backward(req.Messages) {
		blocks := anthropicTurn(m)
		if len(blocks) == 0 {
			continue
		}
		if m.Role == User && marks > 0 {
			cacheUpTo(blocks)
			marks--
		}
		turns = append(turns, object{"role": m.Role, "content": blocks})
	}
	slices.Reverse(turns)
	body["messages"] = turns
	return body
}

func cacheUpTo(blocks []object) []object {
	blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	return blocks
}

func anthropicTurn(m Message) (blocks []object) {
	if m.State.parts != nil {
		return m.State.parts
	}
	for _, r := range m.Results {
		block := object{"type": "tool_result", "tool_use_id": r.CallID, "is_error": r.IsError}
		if content := anthropicBlocks(r.Text, r.Images); content != nil {
			block["content"] = content
		} else if r.IsError {
			block["content"] = r.flagged()
		}
		blocks = append(blocks, block)
	}
	blocks = append(blocks, anthropicBlocks(m.Text, m.Images)...)
	for _, call := range m.Calls {
		blocks = append(blocks, toolUse(call))
	}
	return blocks
}

func toolUse(call Call) object {
	return object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": call.echo()}
}

// anthropicBlocks leaves out blank text, which the server refuses.
func anthropicBlocks(text string, images []Image) (blocks []object) {
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	for _, img := range images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": img.MIME, "data": img.base64()}})
	}
	return blocks
}

type messagesReader struct {
	onText      func(string)
	blocks      []*contentBlock
	usage       anthropicUsage
	stop        string
	final, done bool // whether the last count of output, and the last event, have come
}

type contentBlock struct {
	Type, ID, Name, Text, Thinking, Signature, Data string
	Input                                           json.RawMessage

	streamed []byte // its text, thinking or arguments
}

// anthropicUsage holds running totals: each event overwrites the counts that it has.
type anthropicUsage struct {
	Input  int64  `json:"input_tokens"`
	Read   int64  `json:"cache_read_input_tokens"`
	Write  int64  `json:"cache_creation_input_tokens"`
	Output *int64 `json:"output_tokens"`
	Split  struct {
		Short int64 `json:"ephemeral_5m_input_tokens"`
		Long  int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (messages) reader(onText func(string)) reader { return &messagesReader{onText: onText} }

func (r *messagesReader) event(data []byte) (bool, error) {
	var e struct {
		Type    string
		Index   int
		Message struct{ Usage json.RawMessage }
		Usage   json.RawMessage
		Block   contentBlock `json:"content_block"`
		Delta   struct {
			Text, Thinking, Signature string
			JSON                      string `json:"partial_json"`
			Stop                      string `json:"stop_reason"`
		}
	}
	if err := decode(data, &e); err != nil {
		return false, err
	}
	switch e.Type {
	case "error":
		return false, streamFailure(data)
	case "message_start":
		r.count(e.Message.Usage)
	case "content_block_start":
		if len(r.blocks) == maxParts {
			return false, errTooManyParts
		}
		if e.Index != len(r.blocks) {
			return false, errors.New("a block came out of order")
		}
		r.blocks = append(r.blocks, &e.Block)
		r.extend(&e.Block, e.Block.Text+e.Block.Thinking)
	case "content_block_delta":
		if e.Index < 0 || e.Index >= len(r.blocks) {
			return false, errors.New("a piece came for a block that had not begun")
		}
		block := r.blocks[e.Index]
		r.extend(block, e.Delta.Text+e.Delta.Thinking+e.Delta.JSON)
		if e.Delta.Signature != "" {
			block.Signature = e.Delta.Signature
		}
	case "message_delta":
		r.stop, r.final = e.Delta.Stop, r.count(e.Usage)
	case "message_stop":
		r.done = true
	}
	return r.done, nil
}

func (r *messagesReader) extend(block *contentBlock, piece string) {
	block.streamed = append(block.streamed, piece...)
	if block.Type == "text" && piece != "" {
		r.onText(piece)
	}
}

// count takes in an event's usage, and reports whether it counted the output.
func (r *messagesReader) count(usage json.RawMessage) bool {
	r.usage.Output = nil
	return json.Unmarshal(usage, &r.usage) == nil && r.usage.Output != nil
}

func (r *messagesReader) reply() (Reply, bool) {
	var reply Reply
	var parts []object
	thought := false
	for _, b := range r.blocks {
		switch {
		case b.Type == "text":
			reply.Text += string(b.streamed)
			parts = append(parts, anthropicBlocks(string(b.streamed), nil)...)
		case b.Type == "tool_use":
			if len(b.streamed) == 0 {
				b.streamed = b.Input
			}
			parts = append(parts, toolUse(reply.addCall(b.ID, b.Name, b.streamed)))
		case b.Type == "thinking" && b.Signature != "": // the output limit can cut one off unsigned
			parts, thought = append(parts, object{"type": b.Type, "thinking": string(b.streamed), "signature": b.Signature}), true
		case b.Type == "redacted_thinking":
			parts, thought = append(parts, object{"type": b.Type, "data": b.Data}), true
		}
	}
	// A turn of nothing but thinking cannot be sent back.
	if thought && (strings.TrimSpace(reply.Text) != "" || len(reply.Calls) > 0) {
		reply.State.parts = parts
	}
	reply.Stop = map[string]Stop{"max_tokens": StopLength, "model_context_window_exceeded": StopLength, "refusal": StopRefusal}[r.stop]
	if u := r.usage; r.final && u.Output != nil {
		reply.Usage = Usage{
			Input: u.Input, CacheRead: u.Read, Output: *u.Output,
			CacheWriteShort: max(u.Write-u.Split.Long, u.Split.Short), CacheWriteLong: u.Split.Long,
		}.checked()
	}
	return reply, r.done
}
