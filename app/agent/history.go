package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"gatehouse/app/agent/model"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// Sizes are guessed in tokens. A wrong guess costs a refused request, and then the limit is lowered.
const (
	bytesPerToken = 3
	imageTokens   = 1600
	// fixedTokens is about what the instructions and the list of tools take.
	fixedTokens = 6000
	// stubBytes is how much of a dropped result stays, so that the model knows what it was.
	stubBytes = 200
)

const dropped = "\n[The rest was dropped to save room. Make the call again if you need it.]"

// history is a conversation's messages, kept within the model's context.
type history struct {
	messages []model.Message
	limit    int64 // tokens
	noImages bool
}

// say adds the person's words, or Gatehouse's. Roles must alternate, so they join a message of results.
func (h *history) say(text string) {
	if last := len(h.messages) - 1; last >= 0 && h.messages[last].Role == model.User {
		if h.messages[last].Text != "" {
			text = h.messages[last].Text + "\n\n" + text
		}
		h.messages[last].Text = text
		return
	}
	h.messages = append(h.messages, model.Message{Role: model.User, Text: text})
}

// hear adds a reply. An empty one is left out, since servers refuse it.
func (h *history) hear(reply model.Reply) {
	if reply.Text != "" || len(reply.Calls) > 0 {
		h.messages = append(h.messages, reply.Message())
	}
}

func (h *history) answer(results []model.Result) {
	if len(results) == 0 {
		return
	}
	h.messages = append(h.messages, model.Message{Role: model.User, Results: results})
	if h.noImages {
		h.blind()
	}
}

// blind takes every picture out, now and from now on. It reports whether there were any.
func (h *history) blind() (had bool) {
	h.noImages = true
	return h.dropImages("[A picture, which this model cannot see.]")
}

// dropImages puts a note in the place of each picture so far. It reports whether there were any.
func (h *history) dropImages(note string) (had bool) {
	for _, message := range h.messages {
		for i := range message.Results {
			if result := &message.Results[i]; len(result.Images) > 0 {
				result.Images, result.Text, had = nil, result.Text+"\n"+note, true
			}
		}
	}
	return had
}

// dropReasoning leaves only the text and the calls of each reply so far. It reports whether there was more.
func (h *history) dropReasoning() (had bool) {
	for i, message := range h.messages {
		had = had || message.State.Carries()
		h.messages[i].State = model.State{}
	}
	return had
}

// mend changes the conversation so that a server which refused it may take it. It reports whether it
// could, and what the person should be told.
func (h *history) mend(refused model.Kind) (notice string, mended bool) {
	switch refused {
	case model.TooLong:
		return "", h.shrink()
	case model.NoImages:
		return "This model cannot see pictures, so it gets none.", h.blind()
	case model.BadImage: // servers do not all say which one
		return "The model's server refused a picture, so those so far were dropped.",
			h.dropImages("[A picture was dropped, since the server refused this one or another. A smaller one may do.]")
	case model.BadState:
		return "", h.dropReasoning()
	}
	return "", false
}

func (h *history) size() int64 {
	bytes, images := 0, 0
	for _, message := range h.messages {
		bytes += len(message.Text)
		for _, call := range message.Calls {
			bytes += len(call.Arguments)
		}
		for _, result := range message.Results {
			bytes, images = bytes+len(result.Text), images+len(result.Images)
		}
	}
	return int64(fixedTokens + bytes/bytesPerToken + images*imageTokens)
}

// trim makes room if the conversation has outgrown its limit, and reports
// whether it did. It makes much at once, since each change spoils the cache.
func (h *history) trim() bool { return h.size() > h.limit && h.cutTo(h.limit/2, h.limit) }

// shrink is for when the server has said that the conversation is too long. It reports whether anything could go.
func (h *history) shrink() bool {
	h.limit = min(h.limit, h.size()*3/4)
	return h.cutTo(h.limit/2, h.limit)
}

// cutTo drops results and long arguments, oldest first, until the size is down to goal. The latest,
// which the model has not yet seen, are only shortened, and only down to limit.
func (h *history) cutTo(goal, limit int64) (changed bool) {
	for at, message := range h.messages {
		keep := stubBytes
		if at == len(h.messages)-1 {
			goal = limit
			keep = max(stubBytes, int(limit-fixedTokens)*bytesPerToken/2/max(1, len(message.Results)))
		}
		if message.Role == model.Assistant && h.size() > goal {
			changed = h.cutCalls(&h.messages[at]) || changed
		}
		for i := range message.Results {
			result := &message.Results[i]
			if h.size() > goal && (len(result.Text) > keep+len(dropped) || len(result.Images) > 0) {
				result.Text, result.Images, changed = plain.Prefix(result.Text, keep)+dropped, nil, true
			}
		}
	}
	return changed
}

// cutCalls drops the long arguments of calls that have been made, such as the text of a file.
func (h *history) cutCalls(message *model.Message) (changed bool) {
	message.Calls = slices.Clone(message.Calls)
	for i, call := range message.Calls {
		if len(call.Arguments) > 10*stubBytes {
			message.Calls[i].Arguments, _ = json.Marshal(map[string]string{"dropped_to_save_room": plain.Prefix(string(call.Arguments), stubBytes)}) // a string always encodes
			changed = true
		}
	}
	return changed
}

// A model is warned once it has made the same step warnRepeats times with the
// same outcome, and is stopped at maxRepeats.
const (
	warnRepeats = 3
	maxRepeats  = 6
)

// rut notices a model that goes round in circles.
type rut struct {
	seen map[[sha256.Size]byte]int
}

// note counts a step, and may add a warning to its results.
func (r *rut) note(calls []model.Call, results []model.Result) error {
	hash := sha256.New()
	for i, call := range calls {
		fmt.Fprintf(hash, "%q %q %q", call.Name, call.Arguments, results[i].Text)
	}
	step := [sha256.Size]byte(hash.Sum(nil))
	// A new kind of step is progress, after which an old one may well be needed again.
	if r.seen[step] == 0 {
		for old := range r.seen {
			r.seen[old] = 1
		}
	}
	if r.seen == nil {
		r.seen = map[[sha256.Size]byte]int{}
	}
	switch r.seen[step]++; {
	case r.seen[step] >= maxRepeats:
		return fault.New(fault.Limit, "the model made the same step %d times with the same result, and was stopped", maxRepeats)
	case r.seen[step] >= warnRepeats:
		results[0].Text += "\n[You have made this call several times, with this same result. Do something else, or tell the person what is in the way.]"
	}
	return nil
}
