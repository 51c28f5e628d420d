package model_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
)

func eachFormat(t *testing.T, test func(*testing.T, modeltest.Format)) {
	for _, format := range modeltest.Formats {
		t.Run(string(format), func(t *testing.T) { test(t, format) })
	}
}

func question() model.Request {
	return model.Request{
		System: "Be brief.", MaxOutput: 500, Messages: []model.Message{{Role: model.User, Text: "Total it."}},
		Tools: []model.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}},
	}
}

func ask(t *testing.T, c model.Client, req model.Request) model.Reply {
	t.Helper()
	reply, err := c.Stream(t.Context(), req, nil)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func answered(req model.Request, reply model.Reply) model.Request {
	next := model.Message{Role: model.User, Text: "Go on."}
	for _, call := range reply.Calls {
		next.Results = append(next.Results, model.Result{CallID: call.ID, Text: "done"})
	}
	req.Messages = append(req.Messages, reply.Message(), next)
	return req
}

func picture(t *testing.T, width, height int) model.Image {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return model.Image{MIME: "image/png", Data: data.Bytes()}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestConversationWithParallelCalls(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		turn := modeltest.Turn{
			Text: "Читаю оба.", Thinking: "two files",
			Calls: []model.Call{{ID: "a", Name: "read", Arguments: []byte(`{"path":"а.csv"}`)}, {ID: "b", Name: "read", Arguments: []byte(`{"n":12}`)}},
			Usage: model.Usage{Input: 11, CacheRead: 200, CacheWriteShort: 30, CacheWriteLong: 4, Output: 55, Known: true},
		}
		s := modeltest.New(t, format, turn, modeltest.Turn{Text: "42"})
		c, req := s.Client(), question()
		var pieces []string
		reply, err := c.Stream(t.Context(), req, func(piece string) { pieces = append(pieces, piece) })
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "pieces", pieces, []string{"Читаю", " оба."})
		equal(t, "reply", []any{reply.Text, reply.Calls, reply.Stop, reply.Usage}, []any{turn.Text, turn.Calls, model.StopTools, turn.Usage})
		equal(t, "request", s.Requests()[0].Request, req)

		shot := []model.Image{picture(t, 4, 4)}
		req.Messages = append(req.Messages, reply.Message(), model.Message{Role: model.User, Results: []model.Result{
			{CallID: "a", Text: "seen", Images: shot}, {CallID: "b", Text: "no such file", IsError: true},
		}})
		equal(t, "stop", ask(t, c, req).Stop, model.StopEnd)
		got := s.Requests()[1]
		last := got.Messages[2]
		equal(t, "calls sent back", got.Messages[1].Calls, turn.Calls)
		equal(t, "picture", append(last.Results[0].Images, last.Images...), shot)
		equal(t, "error flag", last.Results[1].IsError || strings.HasPrefix(last.Results[1].Text, "Error: "), true)
		equal(t, "reasoning sent back", bytes.Count(got.Body, []byte("two files")), 1)
		marks := map[modeltest.Format]map[string]int{
			modeltest.Anthropic: {`"cache_control"`: 4},
			modeltest.Responses: {`"prompt_cache_key"`: 1, "reasoning.encrypted_content": 1},
			modeltest.Chat:      {`"max_tokens":500`: 1, `"max_completion_tokens":500`: 1},
		}
		for mark, count := range marks[format] {
			equal(t, mark, bytes.Count(got.Body, []byte(mark)), count)
		}
	})
}

func TestOddRepliesCanBeAnswered(t *testing.T) {
	broken := []model.Call{{Name: "read", Arguments: []byte(`{"path":`)}, {ID: "x", Name: "read"}, {ID: "x", Name: "read", Arguments: []byte("[1]")}}
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		turns := []modeltest.Turn{
			{Calls: broken, Thinking: "hm", Stop: model.StopLength},
			{Thinking: "only this", Stop: model.StopLength},
			{Text: "No.", Stop: model.StopRefusal},
			{Stop: model.StopRefusal},
			{Text: "uncounted", Stop: model.StopEnd, NoUsage: true},
			{Stop: model.StopEnd},
		}
		c, req := modeltest.New(t, format, turns...).Client(), question()
		for _, turn := range turns {
			reply := ask(t, c, req)
			equal(t, "reply", []any{reply.Text, reply.Stop, reply.Usage.Known, len(reply.Calls)}, []any{turn.Text, turn.Stop, !turn.NoUsage, len(turn.Calls)})
			req = answered(req, reply)
		}
		equal(t, "broken arguments", string(req.Messages[1].Calls[0].Arguments), `{"path":`)
		equal(t, "no arguments", string(req.Messages[1].Calls[1].Arguments), `{}`)
	})
}

func TestChangedTurnIsSentAsChanged(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		s := modeltest.New(t, format, modeltest.Turn{Text: "old", Thinking: "hm", Calls: []model.Call{{ID: "a", Name: "read"}}}, modeltest.Turn{})
		c := s.Client()
		reply := ask(t, c, question())
		reply.Text, reply.Calls = "new", nil
		ask(t, c, answered(question(), reply))
		equal(t, "turn", s.Requests()[1].Messages[1], model.Message{Role: model.Assistant, Text: "new"})
	})
}

func TestChatServersThatBendTheFormat(t *testing.T) {
	call := func(fields string) string { return `{"choices":[{"delta":{"tool_calls":[{` + fields + `}]}}]}` }
	s := modeltest.New(t, modeltest.Chat, modeltest.Turn{Raw: []string{
		call(`"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\":1}"}`),
		call(`"index":0,"id":"b","function":{"name":"read","arguments":{"n":2}}`),
		call(`"function":{"name":"read","arguments":"{\"n\":3}"}`),
		`{"error":null,"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":40}}`,
	}})
	reply := ask(t, s.Client(), question())
	var arguments string
	for _, c := range reply.Calls {
		arguments += string(c.Arguments) + ";"
	}
	equal(t, "reply", []any{arguments, reply.Stop, reply.Usage.Output}, []any{`{"n":1};{"n":2};{"n":3};`, model.StopTools, int64(30)})
}

func TestImpossibleUsageIsUnknown(t *testing.T) {
	for usage, known := range map[string]bool{
		`"prompt_tokens":9,"completion_tokens":1`:  true,
		`"prompt_tokens":9`:                        false,
		`"completion_tokens":1`:                    false,
		`"prompt_tokens":-9,"completion_tokens":1`: false,
		`"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":10}`: false,
	} {
		s := modeltest.New(t, modeltest.Chat, modeltest.Turn{Raw: []string{`{"choices":[{"delta":{"content":"x"},"finish_reason":"stop"}],"usage":{` + usage + `}}`}})
		equal(t, usage, ask(t, s.Client(), question()).Usage.Known, known)
	}
}

func TestChatKeepsALimitWhenOneNameIsRefused(t *testing.T) {
	for said, kept := range map[string]string{
		"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.": `"max_completion_tokens":500`,
		"max_completion_tokens: Extra inputs are not permitted":                     `"max_tokens":500`,
	} {
		s := modeltest.New(t, modeltest.Chat, modeltest.Turn{Status: 400, Error: said}, modeltest.Turn{})
		c := s.Client()
		equal(t, "temporary", fails(t, c).Temporary(), true)
		ask(t, c, question())
		body := string(s.Requests()[1].Body)
		equal(t, said, []int{strings.Count(body, kept), strings.Count(body, `"max_`)}, []int{1, 1})
	}
}

// The server counts as the worst tokenizer would: a token for each byte, and all the reasoning that it gets back.
func TestBoundHoldsAsAConversationGrowsAndIsTrimmed(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		s := modeltest.NewFunc(t, format, func(_ int, r modeltest.Received) modeltest.Turn {
			tokens := 500 + len(r.System) + 400*bytes.Count(r.Body, []byte("pondering"))
			for _, m := range r.Messages {
				tokens += 10 + len(m.Text)
				for _, result := range m.Results {
					tokens += 10 + len(result.Text)
				}
			}
			return modeltest.Turn{Thinking: "pondering", Calls: []model.Call{{Name: "read"}}, Usage: model.Usage{Input: 1, CacheRead: int64(tokens), Output: 400}}
		})
		c, req, random := s.Client(), question(), rand.New(rand.NewPCG(1, 2))
		for step := range 30 {
			changed := step%4 == 3
			if changed {
				req.Messages[2+2*random.IntN(step)].Results[0].Text = strings.Repeat("я\xff", random.IntN(3000))
			} else if changed = step%7 == 0; changed {
				req.System += strings.Repeat("rule ", 500)
			}
			bound, reply := c.Bound(req), ask(t, c, req)
			if used := reply.Usage.Prompt(); bound < used || !changed && bound > used+300 {
				t.Fatalf("step %d: the bound is %d for %d tokens", step, bound, used)
			}
			req = answered(req, reply)
			req.Messages[len(req.Messages)-1].Results[0].Text = strings.Repeat("x", random.IntN(2000))
		}
	})
}

func TestBoundCountsPicturesByTheirSize(t *testing.T) {
	c := modeltest.New(t, modeltest.Anthropic).Client()
	cost := func(img model.Image) int64 {
		req := question()
		req.Messages[0].Images = []model.Image{img}
		return c.Bound(req) - c.Bound(question())
	}
	if screen, unknown := cost(picture(t, 1280, 800)), cost(model.Image{}); screen < 1280*800/750 || screen > 6000 || unknown < 48169 {
		t.Errorf("a screenshot counts %d, and a picture of unknown size %d", screen, unknown)
	}
}
