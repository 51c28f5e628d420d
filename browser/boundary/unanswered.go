package boundary

import (
	"fmt"

	"github.com/chromedp/cdproto/fetch"

	"gatehouse/internal/plain"
)

// noteUnanswered keeps word of a write that got no reply, since Chrome's own page for that
// only invites a reload. The caller holds the lock.
func (b *Boundary) noteUnanswered(f *flight, reply *fetch.EventRequestPaused) {
	if f.write && reply.ResponseErrorReason != "" && len(b.unanswered) < maxListed {
		b.unanswered = append(b.unanswered, fmt.Sprintf("A %s to %s got no reply, and may or may not have arrived: check before you repeat it.",
			plain.Line(plain.Clip(f.event.Request.Method, 40)), f.url.Origin()))
	}
}

// TakeUnanswered returns a line for each of the agent's writes that has got no reply since the last call.
func (b *Boundary) TakeUnanswered() (lines []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	lines, b.unanswered = b.unanswered, nil
	return lines
}
