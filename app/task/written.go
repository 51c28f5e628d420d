package task

import (
	"context"
	"strings"
	"sync/atomic"

	"gatehouse/app/tools"
)

const writtenNote = ". This call had sent a write, which may have arrived: check before you repeat it"

// written says whether a call has let a write go. A worker or a browser may die
// after that, and the agent must not take the failure for leave to try again.
type written struct {
	any   atomic.Bool
	outer *written // of the script that made the call
}

type writtenKey struct{}

func writtenOf(ctx context.Context) *written {
	w, _ := ctx.Value(writtenKey{}).(*written)
	return w
}

func noteWritten(ctx context.Context) {
	for w := writtenOf(ctx); w != nil; w = w.outer {
		w.any.Store(true)
	}
}

// warn adds to a failure that a write came before it. A fetch's error says more exactly what became of it, and so may another's.
func (w *written) warn(tool *tools.Tool, result tools.Result) tools.Result {
	if e := result.Error; e != nil && w.any.Load() && tool.Name != "fetch" && !e.TellsOfWrite {
		result.Error = e.Reworded("%s%s", strings.TrimRight(e.Message, ".\n"), writtenNote)
		result.Error.TellsOfWrite = true
	}
	return result
}
