package modeltest

import (
	"cmp"
	"fmt"

	"gatehouse/app/agent/model"
)

// halves splits a text between two characters, as a stream would.
func halves(text string) [2]string {
	runes := []rune(text)
	return [2]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (t Turn) stop() model.Stop {
	if len(t.Calls) > 0 {
		return cmp.Or(t.Stop, model.StopTools)
	}
	return cmp.Or(t.Stop, model.StopEnd)
}

// sealed stands for a signature or a cipher: it lets a server see that reasoning came back unchanged.
func sealed(thinking string) string { return fmt.Sprintf("sealed-%x", thinking) }

func anthropicEvents(t Turn) (body, end []object) {
	u := t.Usage
	start := object{"id": "msg_1", "type": "message", "role": "assistant", "content": []object{}}
	last := object{"type": "message_delta", "delta": object{"stop_reason": map[model.Stop]string{
		model.StopEnd: "end_turn", model.StopTools: "tool_use", model.StopLength: "max_tokens", model.StopRefusal: "refusal",
	}[t.stop()]}}
	if !t.NoUsage {
		start["usage"] = object{
			"input_tokens": u.Input, "output_tokens": 1, "cache_read_input_tokens": u.CacheRead,
			"cache_creation_input_tokens": u.CacheWriteShort + u.CacheWriteLong,
			"cache_creation":              object{"ephemeral_5m_input_tokens": u.CacheWriteShort, "ephemeral_1h_input_tokens": u.CacheWriteLong},
		}
		last["usage"] = object{"output_tokens": u.Output, "input_tokens": nil}
	}
	body = []object{{"type": "message_start", "message": start}, {"type": "ping"}}
	index := 0
	block := func(first object, kind, field, text string, more ...object) {
		body = append(body, object{"type": "content_block_start", "index": index, "content_block": first})
		pieces := halves(text)
		for _, delta := range append([]object{{"type": kind, field: pieces[0]}, {"type": kind, field: pieces[1]}}, more...) {
			body = append(body, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		body = append(body, object{"type": "content_block_stop", "index": index})
		index++
	}
	if t.Thinking != "" {
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", t.Thinking,
			object{"type": "signature_delta", "signature": sealed(t.prefix + t.Thinking)})
	}
	if t.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", t.Text)
	}
	for _, c := range t.Calls {
		block(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", string(c.Arguments))
	}
	return body, []object{last, {"type": "message_stop"}}
}

func openAIUsage(u model.Usage, input, output string) object {
	return object{input: u.Prompt(), output: u.Output, "total_tokens": u.Prompt() + u.Output, input + "_details": object{
		"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWriteShort + u.CacheWriteLong,
		"cache_write_tokens_details": object{"ttl_30m_tokens": u.CacheWriteShort, "ttl_12h_tokens": u.CacheWriteLong},
	}}
}

func responsesEvents(t Turn) (body, end []object) {
	body = []object{{"type": "response.created", "response": object{"id": "resp_1", "status": "in_progress", "usage": nil}}}
	var output []object
	item := func(whole object, event, text string) {
		index := len(output)
		whole["id"] = fmt.Sprint("item_", index)
		body = append(body, object{"type": "response.output_item.added", "output_index": index, "item": object{"type": whole["type"], "id": whole["id"]}})
		for _, piece := range halves(text) {
			body = append(body, object{"type": "response." + event + ".delta", "output_index": index, "delta": piece})
		}
		body = append(body, object{"type": "response.output_item.done", "output_index": index, "item": whole})
		output = append(output, whole)
	}
	if t.Thinking != "" {
		item(object{
			"type": "reasoning", "summary": []object{{"type": "summary_text", "text": t.Thinking}}, "encrypted_content": sealed(t.Thinking),
		}, "reasoning_summary_text", t.Thinking)
	}
	kind, field := "output_text", "text"
	if t.Stop == model.StopRefusal {
		kind, field = "refusal", "refusal"
	}
	if t.Text != "" {
		item(object{"type": "message", "role": "assistant", "content": []object{{"type": kind, field: t.Text}}}, kind, t.Text)
	}
	for _, c := range t.Calls {
		item(object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": string(c.Arguments)}, "function_call_arguments", string(c.Arguments))
	}
	response, status := object{"output": output}, "completed"
	if !t.NoUsage {
		response["usage"] = openAIUsage(t.Usage, "input_tokens", "output_tokens")
	}
	if t.Stop == model.StopLength {
		status, response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	} else if t.Stop == model.StopRefusal && t.Text == "" {
		status, response["incomplete_details"] = "incomplete", object{"reason": "content_filter"}
	}
	return body, []object{{"type": "response." + status, "response": response}}
}

func chatEvents(t Turn) (body, end []object) {
	chunk := func(delta object, finish any) object {
		return object{"object": "chat.completion.chunk", "usage": nil, "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}
	}
	body = []object{chunk(object{"role": "assistant", "content": nil}, nil)}
	for _, piece := range halves(t.Thinking) {
		body = append(body, chunk(object{"reasoning_content": piece}, nil))
	}
	for _, piece := range halves(t.Text) {
		body = append(body, chunk(object{"content": piece}, nil))
	}
	// The calls' fragments are interleaved: all the names, all the first halves, all the second.
	for i, c := range t.Calls {
		first := object{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": ""}}
		body = append(body, chunk(object{"tool_calls": []object{first}}, nil))
	}
	for half := range 2 {
		for i, c := range t.Calls {
			piece := object{"index": i, "function": object{"arguments": halves(string(c.Arguments))[half]}}
			body = append(body, chunk(object{"tool_calls": []object{piece}}, nil))
		}
	}
	end = []object{chunk(object{}, map[model.Stop]string{
		model.StopEnd: "stop", model.StopTools: "tool_calls", model.StopLength: "length", model.StopRefusal: "content_filter",
	}[t.stop()])}
	if !t.NoUsage {
		end = append(end, object{"choices": []object{}, "usage": openAIUsage(t.Usage, "prompt_tokens", "completion_tokens")})
	}
	return body, end
}
