package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
)

// The stand-in fails the test if it gets Anthropic's thinking back behind anything that has changed.
func TestAnthropicsThinkingGoesBackOnlyBehindAnUnchangedBeginning(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*model.Request)
		kept   []int
	}{
		"nothing":      {func(*model.Request) {}, []int{0, 1, 2, 3}},
		"a result":     {func(r *model.Request) { r.Messages[2].Results[0].Text = "cut" }, []int{0, 3}},
		"a call":       {func(r *model.Request) { r.Messages[3].Calls[0].Arguments = []byte(`{"cut":1}`) }, []int{0, 3}},
		"a tool":       {func(r *model.Request) { r.Tools[0].Description = "Reads more." }, []int{3}},
		"instructions": {func(r *model.Request) { r.System = "Be briefer." }, []int{3}},
	} {
		s := modeltest.NewFunc(t, modeltest.Anthropic, func(n int, _ modeltest.Received) modeltest.Turn {
			return modeltest.Turn{Thinking: fmt.Sprint("thought ", n), Calls: []model.Call{{Name: "read"}}}
		})
		client, req := s.Client(), question()
		for step := range 5 {
			if step == 3 {
				c.change(&req)
			}
			req = answered(req, ask(t, client, req))
		}
		kept := slices.DeleteFunc([]int{0, 1, 2, 3}, func(n int) bool {
			return !bytes.Contains(s.Requests()[4].Body, fmt.Append(nil, "thought ", n))
		})
		equal(t, "thinking kept after a change to "+name, kept, c.kept)
	}
}

func TestReasoningGoesBackUnderTheNameThatItCameBy(t *testing.T) {
	t.Parallel()
	for _, field := range []string{"reasoning", "reasoning_content"} { // Ollama's, and llama.cpp's
		s := modeltest.New(t, modeltest.Chat, modeltest.Turn{Raw: []string{
			`{"choices":[{"delta":{"role":"assistant","content":"","` + field + `":"look "}}]}`,
			`{"choices":[{"delta":{"content":"","` + field + `":"first"}}]}`,
			`{"choices":[{"delta":{"content":"","tool_calls":[{"id":"call_1","index":0,"type":"function","function":{"name":"read","arguments":"{}"}}]}}]}`,
			`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`,
			`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4,"total_tokens":13}}`, `[DONE]`,
		}}, modeltest.Turn{})
		c := s.Client()
		ask(t, c, answered(question(), ask(t, c, question())))
		var sent struct{ Messages []map[string]any }
		if err := json.Unmarshal(s.Requests()[1].Body, &sent); err != nil {
			t.Fatal(err)
		}
		turn := sent.Messages[2]
		delete(turn, "tool_calls")
		equal(t, "turn", turn, map[string]any{"role": "assistant", "content": "", field: "look first"})
	}
}

// The bodies are model-written, with the statuses, types and codes that the vendors document.
func TestVendorsRefusalsAreToldApart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status             int
		shouldRetry, error string
		want               model.Kind
	}{
		{429, "", `"type":"rate_limit_error","message":"Slow down."`, model.Busy},
		{429, "", `"type":"rate_limit_error","message":"No more.","details":{"error_code":"enforced_spend_limit_reached"}`, model.Other},
		{429, "", `"code":"project_spend_limit_exceeded"`, model.Other},
		{429, "", `"code":"credit_balance_exhausted"`, model.Other},
		{429, "", `"code":"organization_usage_limit_exceeded"`, model.Other},
		{429, "", `"code":"rate_limit_exceeded","message":"Request too large for this model on tokens per min (TPM)"`, model.TooLong},
		{500, "true", `"type":"api_error"`, model.Busy},
		{500, "false", `"type":"api_error"`, model.Other},
		{400, "false", `"type":"exceed_context_size_error"`, model.TooLong},
		{400, "", `"type":"invalid_request_error","details":{"error_code":"image_dimensions_too_large"}`, model.BadImage},
		{400, "", `"code":"image_parse_error"`, model.BadImage},
		{400, "", `"type":"invalid_request_error","message":"invalid image input"`, model.BadImage},
		{400, "", "\"message\":\"messages.1.content.0: Invalid `signature` in `thinking` block.\"", model.BadState},
		{400, "", `"code":"invalid_encrypted_content"`, model.BadState},
		{400, "", `"type":"invalid_request_error","message":"max_tokens: too many"`, model.Other},
	} {
		cfg, _ := at(t, modeltest.Anthropic, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Should-Retry", c.shouldRetry)
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"error":{%s}}`, c.error)
		})
		equal(t, c.error, fails(t, open(t, cfg)).Kind, c.want)
	}
	s := modeltest.New(t, modeltest.Anthropic, modeltest.Turn{Raw: []string{`{"type":"error","error":{"type":"timeout_error"}}`}})
	equal(t, "a time-out in the stream", fails(t, s.Client()).Kind, model.Busy)
}
