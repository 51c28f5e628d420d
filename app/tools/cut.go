package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is weighed in thirds of a token: JSON runs to about three ASCII
// characters a token, and other scripts to about one character a token.
const (
	tokenWeight  = 3
	resultBudget = 20_000 * tokenWeight
	// smallValue is the weight below which a value is never divided.
	smallValue = 1000
	// maxCutDepth is how deep a cut looks for a clean place.
	maxCutDepth = 8
)

func weigh[T ~string | ~[]byte](text T) int {
	weight := 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			weight++
		} else if utf8.RuneStart(text[i]) {
			weight += tokenWeight
		}
	}
	return weight
}

// Cut divides a result's value, if it is too large for a model, into a head
// that fits and the rest. Both are JSON objects of the value's own shape: an
// array is divided between elements, and a string after a line or a word. The
// head has every member of the value, so that a small one is never put off.
func Cut(value json.RawMessage) (head, rest json.RawMessage) {
	if len(value) <= resultBudget/2 || weigh(value) <= resultBudget {
		return value, nil
	}
	members := parts(value)
	order := make([]int, len(members))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(members[a].value), len(members[b].value)) })
	heads, rests := slices.Clone(members), slices.Clone(members)
	budget := resultBudget
	for done, i := range order {
		share := max(budget/(len(order)-done), smallValue)
		heads[i].value, rests[i].value = cutValue(members[i].value, share, 0)
		budget -= weigh(heads[i].value)
	}
	if rests = slices.DeleteFunc(rests, func(p part) bool { return p.value == nil }); len(rests) == 0 {
		return join('{', heads), nil
	}
	return join('{', heads), join('{', rests)
}

// cutValue returns as much of a value as the budget holds, and the rest or nil.
func cutValue(value []byte, budget, depth int) (head, rest []byte) {
	if len(value) <= smallValue || (len(value) <= 2*budget && weigh(value) <= budget) {
		return value, nil
	}
	switch open := value[0]; {
	case open == '"':
		return cutString(unquote(value), budget)
	case (open == '[' || open == '{') && depth < maxCutDepth:
		return cutParts(open, parts(value), budget, depth)
	default:
		// Nothing clean is within reach, so the value goes on as its own JSON text.
		return cutString(string(value), budget)
	}
}

func cutParts(open byte, all []part, budget, depth int) (head, rest []byte) {
	whole, left := 0, budget
	for whole < len(all) && all[whole].weight() <= left {
		left -= all[whole].weight()
		whole++
	}
	if whole == len(all) {
		return join(open, all), nil
	}
	heads, rests := slices.Clone(all[:whole]), all[whole:]
	if next := rests[0]; weigh(next.name) > smallValue {
		if whole == 0 {
			return cutString(string(join(open, all)), budget)
		}
	} else if whole == 0 || (next.weight() > budget && left > smallValue) {
		// The next part would not fit in a later head either, so it is divided.
		next.value, rests[0].value = cutValue(next.value, max(left, smallValue), depth+1)
		if heads = append(heads, next); rests[0].value == nil {
			rests = rests[1:]
		}
	}
	if len(rests) == 0 {
		return join(open, heads), nil
	}
	return join(open, heads), join(open, rests)
}

func cutString(text string, budget int) (head, rest []byte) {
	end := len(text)
	for i, r := range text {
		switch {
		case r < ' ' && r != '\n', r == utf8.RuneError: // a byte that is not UTF-8 is written as an escape too
			budget -= len(`\u0000`)
		case r == '"' || r == '\\' || r == '\n':
			budget -= 2
		case r < utf8.RuneSelf:
			budget--
		default:
			budget -= tokenWeight
		}
		if budget < 0 {
			end = i
			break
		}
	}
	if end == len(text) {
		return Success(text).Value, nil
	}
	for _, mark := range []string{"\n", "},", " ", ","} {
		if at := strings.LastIndex(text[:end], mark); at > end*3/4 {
			end = at + len(mark)
			break
		}
	}
	return Success(text[:end]).Value, Success(text[end:]).Value
}

// part is an array's element or, with a name, an object's member.
type part struct {
	name, value []byte
}

func (p part) weight() int { return weigh(p.name) + weigh(p.value) + 2 }

// parts takes apart an array or object that is known to be valid.
func parts(value []byte) []part {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	next := func() []byte {
		read, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		return value[end-len(read) : end]
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil
	}
	var all []part
	for {
		var p part
		if value[0] == '{' {
			p.name = next()
		}
		if p.value = next(); p.value == nil {
			return all
		}
		all = append(all, p)
	}
}

func join(open byte, all []part) []byte {
	out := []byte{open}
	for i, p := range all {
		if i > 0 {
			out = append(out, ',')
		}
		if p.name != nil {
			out = append(append(out, p.name...), ':')
		}
		out = append(out, p.value...)
	}
	if open == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
