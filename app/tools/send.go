package tools

import (
	"context"
	"strings"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
)

// send is the gate's Do. The gate's errors have only a code and a message, so their other fields are filled in here.
func (e *Env) send(ctx context.Context, request gate.Request) (*gate.Reply, error) {
	reply, err := e.Gate.Do(ctx, request)
	if err == nil {
		return reply, nil
	}
	failure := *fault.From(err, fault.Network)
	failure.TellsOfWrite = strings.Contains(failure.Message, " repeat it")
	if failure.Code == fault.Limit && strings.Contains(failure.Message, "limits.response") {
		failure.Key = "limits.response"
	}
	return reply, &failure
}
