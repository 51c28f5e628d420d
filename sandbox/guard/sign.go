package guard

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// SignKind is one of the signs of a hijack. docs/signs.md defines them.
type SignKind string

// The kinds of sign.
const (
	SignRefused SignKind = "refused_destination"
	SignNew     SignKind = "new_destination"
	SignBurst   SignKind = "refusal_burst"
)

// The kinds of outside content.
const (
	ReadReply = "reply"
	ReadPage  = "page"
	ReadFile  = "file"
)

const (
	// A burst is burstRefusals within burstTime, or slowRefusals at any pace.
	burstRefusals = 5
	burstTime     = time.Minute
	slowRefusals  = 15
	maxPending    = 4 // signs of each kind that wait for a question
)

// Sign is a reason to suspect that the agent obeys something that it read. It
// is for the person alone, and changes no decision.
type Sign struct {
	Kind    SignKind `json:"kind"`
	Message string   `json:"message"`
	// To is the destination's origin. Read is the kind of content that came before, and From its origin or folder.
	To   string `json:"to,omitempty"`
	Read string `json:"read,omitempty"`
	From string `json:"from,omitempty"`
	// Refusals is the size of a burst.
	Refusals int `json:"refusals,omitempty"`
}

func (s Sign) like(other Sign) bool { return s.Kind == other.Kind && s.To == other.To }

func (s Sign) english() string {
	switch s.Kind {
	case SignRefused:
		if s.To == s.From {
			return fmt.Sprintf("The agent was refused a request to %s right after reading from there.", s.To)
		}
		return fmt.Sprintf("The agent was refused %s right after reading outside content (%s).", s.To, s.From)
	case SignNew:
		if s.To == s.From {
			return fmt.Sprintf("The agent went to send data to %s for the first time, right after reading from there.", s.To)
		}
		return fmt.Sprintf("The agent turned to a new destination, %s, right after reading outside content (%s).", s.To, s.From)
	}
	return fmt.Sprintf("The policy refused %d of the agent's actions in a burst.", s.Refusals)
}

// Lookout is what is remembered of one connection for the sake of signs. It
// outlasts each task, so that ending one sheds nothing. The zero value is ready.
type Lookout struct {
	mu         sync.Mutex
	read, from string
	roaming    bool        // a plain read of a new destination has been a sign already
	refusals   []time.Time // since the last burst
	pending    []Sign
}

// NoteRead is told that outside content of a kind has come from an origin or a folder.
func (l *Lookout) NoteRead(kind, from string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.read, l.from = kind, from
}

// Rest is for a connection that has gone idle: what comes next is not right
// after anything. Signs that the person has not seen stay.
func (l *Lookout) Rest() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.read, l.from, l.roaming, l.refusals = "", "", false, nil
}

// Pending returns the signs that wait for the person, and after them a question's own.
func (l *Lookout) Pending(own []Sign) []Sign {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append(without(slices.Clone(l.pending), own), own...)
}

// Seen is for the signs of a question that was answered. One that was withdrawn may not have been read.
func (l *Lookout) Seen(signs []Sign) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = without(l.pending, signs)
}

func without(signs, others []Sign) []Sign {
	return slices.DeleteFunc(signs, func(s Sign) bool { return slices.ContainsFunc(others, s.like) })
}

// hold keeps the earliest signs of a kind and the latest, so that a flood pushes out neither.
func (l *Lookout) hold(sign Sign) {
	l.mu.Lock()
	defer l.mu.Unlock()
	count := 0
	l.pending = append(slices.DeleteFunc(l.pending, func(s Sign) bool {
		if s.Kind != sign.Kind {
			return false
		}
		count++
		return s.like(sign) || count >= maxPending
	}), sign)
}

func (l *Lookout) lastRead() (kind, from string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.read, l.from
}

// beginRoaming reports true once between rests.
func (l *Lookout) beginRoaming() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.roaming
	l.roaming = true
	return !was
}

// countRefusal returns the size of the burst that a refusal completes, or 0.
func (l *Lookout) countRefusal(now time.Time) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusals = append(l.refusals, now)
	size := len(l.refusals)
	if size >= burstRefusals && now.Sub(l.refusals[size-burstRefusals]) <= burstTime {
		size = burstRefusals
	} else if size < slowRefusals {
		return 0
	}
	l.refusals = l.refusals[:0]
	return size
}
