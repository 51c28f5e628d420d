package vault

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// masker replaces secrets in one pass, however many it knows. It forgets none:
// a server may echo a key that has since been replaced.
type masker struct {
	mu    sync.Mutex // orders learners; mask takes no lock
	index atomic.Pointer[index]
}

// index finds the forms that may begin at a place. It is never changed once in use.
type index struct {
	byFirst [256][]form
	pairs   [1 << 16 / 8]byte // a bit for each two bytes that a match can start with
}

func (m *masker) learn(secrets map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next := &index{}
	if old := m.index.Load(); old != nil {
		*next = *old
	}
	for _, secret := range worthMasking(secrets) {
		for _, f := range formsOf(secret) {
			next.add(f)
		}
	}
	m.index.Store(next)
}

func (x *index) add(f form) {
	first := f.text[0]
	if slices.Contains(x.byFirst[first], f) {
		return
	}
	x.byFirst[first] = append(slices.Clip(x.byFirst[first]), f)
	for b := range 256 {
		if ambiguous[b] || byte(b) == f.text[1] {
			x.allow(first, byte(b))
		}
		for _, escape := range []byte(`%\&`) {
			x.allow(escape, byte(b))
		}
	}
}

func (x *index) allow(first, second byte) {
	pair := uint16(first)<<8 | uint16(second)
	x.pairs[pair>>3] |= 1 << (pair & 7)
}

// candidate returns the next place where a match may start, or len(data).
func (x *index) candidate(data []byte, from int) int {
	if from >= len(data) {
		return len(data)
	}
	pair := uint16(data[from])
	for i, b := range data[from+1:] {
		if pair = pair<<8 | uint16(b); x.pairs[pair>>3]&(1<<(pair&7)) != 0 {
			return from + i
		}
	}
	return len(data)
}

func (m *masker) mask(data []byte) []byte {
	x := m.index.Load()
	if x == nil {
		return data
	}
	var masked []byte
	s := search{data: data}
	copied := 0
	for at := x.candidate(data, 0); at < len(data); at = x.candidate(data, at+1) {
		end, marker := s.longest(x, at)
		if end <= copied {
			continue
		}
		start := max(at, copied)
		switch wide := strings.ContainsRune(marker, 0); {
		case wide: // UTF-16 also matches one byte off, in the other order
			end -= (end - start) % 2
		case at < copied:
			end = escapeEnd(data, start, end)
		default:
			start = copied + escapeStart(data[copied:], at-copied)
			end = escapeEnd(data, start, end)
		}
		if masked == nil {
			masked = make([]byte, 0, len(data)+len(marker))
		}
		if at >= copied { // else it overlaps the last match, whose marker stands for both
			masked = append(append(masked, data[copied:start]...), marker...)
		}
		copied = end
	}
	if masked == nil {
		return data
	}
	return append(masked, data[copied:]...)
}

// escapeStart moves a place back out of the JSON escape that it would split.
func escapeStart(data []byte, at int) int {
	for i := at - 1; i >= max(0, at-len(`\u000`)); i-- {
		if data[i] != '\\' {
			continue
		}
		run := 1
		for i-run >= 0 && data[i-run] == '\\' {
			run++
		}
		if run%2 == 1 && (i == at-1 || data[i+1] == 'u') {
			return i
		}
		break
	}
	return at
}

// escapeEnd moves a match's end past the JSON escape that it would split.
func escapeEnd(data []byte, start, end int) int {
	split := start + escapeStart(data[start:], end-start)
	if split == end || end == len(data) {
		return end
	}
	if _, ok := digits(data, split+2, 4, 16); ok && data[split+1] == 'u' {
		return split + len(`\u0000`)
	}
	return max(end, split+2)
}

// search matches forms against data. Its slices are kept from place to place.
type search struct {
	data         []byte
	firsts, next []reading
	todo         []progress
}

// progress is how much of a form the data up to a place has spelt.
type progress struct{ matched, at int }

// longest returns the end of the longest form that starts at a place, or 0.
func (s *search) longest(x *index, at int) (end int, marker string) {
	s.firsts = readings(s.firsts[:0], s.data, at)
	for _, first := range s.firsts {
		for _, f := range x.byFirst[first.text[0]] {
			if !first.spells(f.text) {
				continue
			}
			if found := s.match(f, progress{first.size, first.end}); found > end {
				end, marker = found, f.marker
			}
		}
	}
	return end, marker
}

func (r *reading) spells(text string) bool {
	return len(text) >= r.size && text[:r.size] == string(r.text[:r.size])
}

// match follows each reading of the data that goes on to spell the form.
func (s *search) match(f form, start progress) (end int) {
	// Paths fork only where the secret itself looks like an escape. Noting the
	// visited ones from then on keeps them from multiplying.
	var seen map[progress]bool
	for s.todo = append(s.todo[:0], start); len(s.todo) > 0; {
		if seen == nil && len(s.todo) > 1 {
			seen = map[progress]bool{}
		}
		p := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]
		if seen[p] {
			continue
		} else if seen != nil {
			seen[p] = true
		}
		for p.matched < len(f.text) && p.at < len(s.data) && s.data[p.at] == f.text[p.matched] && !ambiguous[s.data[p.at]] {
			p = progress{p.matched + 1, p.at + 1}
		}
		if p.matched == len(f.text) {
			end = max(end, p.at)
		} else if p.at < len(s.data) && ambiguous[s.data[p.at]] {
			s.fork(f, p)
		}
	}
	return end
}

func (s *search) fork(f form, p progress) {
	s.next = readings(s.next[:0], s.data, p.at)
	for _, r := range s.next {
		if r.spells(f.text[p.matched:]) {
			s.todo = append(s.todo, progress{p.matched + r.size, r.end})
		} else if f.wraps && (r.text[0] == '\n' || r.text[0] == '\r') {
			s.todo = append(s.todo, progress{p.matched, r.end})
		}
	}
}
