package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatehouse/app/agent/model"
	"gatehouse/app/budget"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	// A reply may have mostOutput tokens. Near a cap it gets fewer, down to
	// leastOutput, below which the person is asked for more.
	mostOutput  = 16_000
	leastOutput = 256

	maxTries    = 5
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute
)

// ask gets the model's next reply, trying again where that may help.
func (c *Conversation) ask(ctx context.Context, taskGuard *guard.Guard) (model.Reply, error) {
	for try := 1; ; try++ {
		if c.history.trim() {
			c.notice("Older results were dropped, to keep the conversation within the model's context.")
		}
		reply, err := c.attempt(ctx, taskGuard)
		failed, isModels := errors.AsType[*model.Error](err)
		switch {
		case ctx.Err() != nil:
			return reply, fault.Interrupted(ctx)
		case !isModels:
			return reply, err
		case try < maxTries && c.mend(failed.Kind):
		case try < maxTries && failed.Temporary() && failed.RetryAfter <= longestWait:
			wait := max(failed.RetryAfter, firstWait<<(try-1))
			c.notice(fmt.Sprintf("Trying again in %s: %s", wait.Round(100*time.Millisecond), failed.Message))
			select {
			case <-time.After(wait):
			case <-ctx.Done():
			}
		case failed.Kind == model.WrongKey:
			return reply, fault.New(fault.NotConnected, "%s", failed.Message)
		default:
			return reply, fault.New(fault.Network, "%s", failed.Message)
		}
	}
}

func (c *Conversation) mend(refused model.Kind) bool {
	notice, mended := c.history.mend(refused)
	if mended && notice != "" {
		c.notice(notice)
	}
	return mended
}

// attempt is one model call, with its worst case reserved before it is sent.
func (c *Conversation) attempt(ctx context.Context, taskGuard *guard.Guard) (model.Reply, error) {
	request := model.Request{System: instructions, Messages: c.history.messages, Tools: c.toolList()}
	price, input := c.model.Price(), c.model.Client.Bound(request)
	permit, err := taskGuard.Authorize(ctx, guard.Action{Spend: &guard.Spend{
		Tool: "model", What: "a call to " + c.model.Name,
		Worst: price.Worst(input, mostOutput), Least: price.Worst(input, leastOutput),
	}})
	if err != nil {
		return model.Reply{}, err
	}
	request.MaxOutput = min(mostOutput, price.OutputFor(permit.Reserved(), input))
	reply, err := c.model.Client.Stream(ctx, request, func(text string) { c.emit(Event{Type: EventText, Text: text}) })

	// With no figure, the whole reservation counts as spent.
	outcome := guard.Outcome{Err: err}
	if failed, ok := errors.AsType[*model.Error](err); ok && failed.Unbilled {
		outcome.Cost = new(price.Cost(budget.Tokens{}))
	} else if used := reply.Usage; used.Known {
		outcome.Cost = new(price.Cost(budget.Tokens{
			Input: used.Input, CacheRead: used.CacheRead, CacheWriteShort: used.CacheWriteShort, CacheWriteLong: used.CacheWriteLong, Output: used.Output,
		}))
	}
	permit.Finish(outcome)
	c.emit(Event{Type: EventCost, Spent: taskGuard.Spent()})
	return reply, err
}
