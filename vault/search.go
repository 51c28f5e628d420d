package vault

import "slices"

const (
	// window is more than the most data that one reading can take.
	window = 32
	// fewThreads is how many threads at one place are not worth merging.
	fewThreads = 16
)

// match is a stretch of data that spells a form.
type match struct {
	entry      *entry
	start, end int
}

// thread is how much of a form the data from start has spelt.
type thread struct {
	entry          *entry
	matched, start int
}

// search follows every reading of the data at once, and never goes back. A
// place has at most one thread for each state, give or take a few, so the work
// for each byte is bounded by the secrets and not by what the data holds.
type search struct {
	index   *index
	ahead   [window][]thread // by the place at which they go on
	waiting int
	slots   []int32 // by state: where merge last kept a thread
	found   []match
}

// find returns the matches in order. None lies inside another.
func (x *index) find(data []byte) []match {
	start := x.candidate(data, 0)
	if start == len(data) {
		return nil
	}
	s := search{index: x}
	var here []reading
	for at := start; at < len(data) || s.waiting > 0; {
		threads := s.take(at)
		here = readings(here[:0], data, at)
		for i, r := range here {
			if len(threads) == 0 && len(x.byFirst[r.text[0]]) == 0 || slices.Contains(here[:i], r) {
				continue
			}
			for _, t := range threads {
				s.advance(t, &r)
			}
			if at == start {
				for _, e := range x.byFirst[r.text[0]] {
					s.advance(thread{e, 0, at}, &r)
				}
			}
		}
		if at == start {
			start = x.candidate(data, at+1)
		}
		if at++; s.waiting == 0 {
			at = max(at, start)
		}
	}
	return s.found
}

// take returns the threads that go on at a place, and records those that end there.
func (s *search) take(at int) []thread {
	threads := s.ahead[at%window]
	if len(threads) == 0 {
		return nil
	}
	s.ahead[at%window] = threads[:0]
	s.waiting -= len(threads)
	if len(threads) > fewThreads {
		threads = s.merge(threads)
	}
	unfinished := threads[:0]
	for _, t := range threads {
		if t.matched == len(t.entry.text) {
			s.record(match{t.entry, t.start, at})
		} else {
			unfinished = append(unfinished, t)
		}
	}
	return unfinished
}

// merge keeps, of the threads in one state, the one that began first.
func (s *search) merge(threads []thread) []thread {
	if s.slots == nil {
		s.slots = make([]int32, s.index.states)
	}
	kept := threads[:0]
	for _, t := range threads {
		slot := &s.slots[t.entry.state+t.matched]
		if i := int(*slot); i < len(kept) && kept[i].entry == t.entry && kept[i].matched == t.matched {
			kept[i].start = min(kept[i].start, t.start)
		} else {
			*slot, kept = int32(len(kept)), append(kept, t) //nolint:gosec // there are no more than the secrets have bytes
		}
	}
	return kept
}

func (s *search) advance(t thread, r *reading) {
	switch {
	case r.spells(t.entry.text[t.matched:]):
		t.matched += r.size
	case !t.entry.wraps || r.text[0] != '\n' && r.text[0] != '\r':
		return
	}
	s.ahead[r.end%window] = append(s.ahead[r.end%window], t)
	s.waiting++
}

func (r *reading) spells(text string) bool {
	return text[0] == r.text[0] && (r.size == 1 || len(text) >= r.size && text[:r.size] == string(r.text[:r.size]))
}

// record adds a match, which ends no sooner than any before it.
func (s *search) record(m match) {
	for len(s.found) > 0 {
		last := &s.found[len(s.found)-1]
		switch {
		case last.start <= m.start && last.end == m.end:
			return
		case last.start >= m.start:
			s.found = s.found[:len(s.found)-1]
			continue
		case m.start < last.end && m.entry == last.entry:
			last.end = m.end
			return
		}
		break
	}
	s.found = append(s.found, m)
}
