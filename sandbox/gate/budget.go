package gate

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"gatehouse/sandbox/fault"
)

// budget shares out a task's MaxInFlight, first come first served.
type budget struct{ bytes *semaphore.Weighted }

func newBudget() *budget { return &budget{semaphore.NewWeighted(MaxInFlight)} }

// take waits for size bytes and puts them in an empty share. A body that is
// larger than the whole budget takes all of it, and so is in flight alone.
func (b *budget) take(ctx context.Context, into *share, size int64) error {
	if size = min(size, MaxInFlight); size == 0 {
		return nil
	}
	if b.bytes.Acquire(ctx, size) != nil {
		return fault.Interrupted(ctx)
	}
	into.budget = b
	into.size.Store(size)
	return nil
}

// share is a part of a budget. The zero value is empty.
type share struct {
	budget *budget
	size   atomic.Int64
}

// shrink gives back all but size bytes.
func (s *share) shrink(size int64) {
	if held := s.size.Load(); held > size && s.size.CompareAndSwap(held, size) {
		s.budget.bytes.Release(held - size)
	}
}

func (s *share) release() { s.shrink(0) }
