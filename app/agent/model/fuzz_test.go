package model

import (
	"bytes"
	"encoding/json"
	"testing"
)

// FuzzEvents gives each format's reader one event a line. A whole reply must be fit to send back.
func FuzzEvents(f *testing.F) {
	f.Add([]byte(`{"type":"content_block_start","content_block":{"type":"tool_use"}}
{"type":"content_block_delta","delta":{"partial_json":"{"}}
{"type":"message_delta","usage":{"input_tokens":3,"output_tokens":1}}
{"type":"message_stop"}`))
	f.Add([]byte(`{"type":"response.completed","response":{"output":[null,{"type":"function_call","arguments":" "}]}}`))
	f.Add([]byte(`{"choices":[{"finish_reason":"stop","delta":{"tool_calls":[{"index":-1,"extra_content":1}]}}]}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, format := range []format{messages{}, responses{}, &chat{}} {
			r := format.reader(func(string) {})
			for line := range bytes.Lines(stream) {
				if last, err := r.event(line); last || err != nil {
					break
				}
			}
			reply, _ := r.reply()
			if _, err := json.Marshal(format.body(Request{Messages: []Message{reply.Message()}})); err != nil {
				t.Errorf("%T: %v", format, err)
			}
			if u := reply.Usage; min(u.Input, u.CacheRead, u.CacheWriteShort, u.CacheWriteLong, u.Output) < 0 {
				t.Errorf("%T: %+v", format, u)
			}
		}
	})
}
