package vault

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// masker replaces secrets in one pass, however many it knows. It forgets no key:
// a server may echo one that has since been replaced.
type masker struct {
	mu    sync.Mutex // orders learners; mask takes no lock
	index atomic.Pointer[index]
	// folded has the same forms in lower case.
	folded atomic.Pointer[index]

	keys   map[string]bool
	tokens map[string][]string // of each service, oldest first
}

// maxTokens is how many of a service's tokens are masked. Refreshes never end,
// and a token that many have followed has run out.
const maxTokens = 32

// index finds the forms that may begin at a place. It is never changed once in use.
type index struct {
	byFirst [256][]*entry
	states  int
	pairs   [1 << 16 / 8]byte // a bit for each two bytes that a match can start with
}

// entry is a form in an index, where each of its lengths has a number: state + length.
type entry struct {
	form
	state int
}

func (m *masker) learn(secrets map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.keys == nil {
		m.keys = map[string]bool{}
	}
	added := slices.DeleteFunc(worthMasking(secrets), func(secret string) bool { return m.keys[secret] })
	for _, secret := range added {
		m.keys[secret] = true
	}
	m.publish(m.index.Load(), m.folded.Load(), added)
}

// learnTokens makes these a service's newest tokens, and forgets its oldest.
func (m *masker) learnTokens(service string, tokens ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tokens == nil {
		m.tokens = map[string][]string{}
	}
	kept := m.tokens[service]
	var added []string
	for _, token := range tokens {
		if at := slices.Index(kept, token); at >= 0 {
			kept = append(slices.Delete(kept, at, at+1), token)
		} else if len(token) >= minSecret {
			kept, added = append(kept, token), append(added, token)
		}
	}
	if m.tokens[service] = kept; len(kept) <= maxTokens {
		m.publish(m.index.Load(), m.folded.Load(), added)
		return
	}
	m.tokens[service] = slices.Delete(kept, 0, len(kept)-maxTokens)
	all := slices.Collect(maps.Keys(m.keys))
	for _, kept := range m.tokens {
		all = append(all, kept...)
	}
	m.publish(nil, nil, all)
}

// publish puts in use copies of two indexes, with more secrets in them.
func (m *masker) publish(next, folded *index, secrets []string) {
	if len(secrets) == 0 {
		return
	}
	next, folded = next.clone(), folded.clone()
	for _, secret := range secrets {
		for _, f := range formsOf(secret) {
			next.add(f)
			f.text = string(lowerASCII([]byte(f.text)))
			folded.add(f)
		}
	}
	m.index.Store(next)
	m.folded.Store(folded)
}

func (x *index) clone() *index {
	next := &index{}
	if x != nil {
		*next = *x
	}
	return next
}

// lowerASCII changes text in place.
func lowerASCII(text []byte) []byte {
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return text
}

func (m *masker) findsInAnyCase(text string) bool {
	x := m.folded.Load()
	return x != nil && len(x.find(lowerASCII([]byte(text)))) > 0
}

func (x *index) add(f form) {
	first := f.text[0]
	if slices.ContainsFunc(x.byFirst[first], func(e *entry) bool { return e.form == f }) {
		return
	}
	x.byFirst[first] = append(slices.Clip(x.byFirst[first]), &entry{f, x.states})
	x.states += len(f.text) + 1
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
	copied := 0
	for _, found := range x.find(data) {
		at, end, marker := found.start, found.end, found.entry.marker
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
