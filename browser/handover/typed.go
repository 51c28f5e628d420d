package handover

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gatehouse/browser/secrets"
)

// surelySecret is the length from which a value is masked though it may be unfinished.
// A shorter one, such as "pass", would be blotted out of every later page.
const surelySecret = 8

// typed follows what the person enters in secret fields. It learns each value before
// the page does, and holds it back only for as long as it may be unfinished.
type typed struct {
	secrets *secrets.Set
	values  map[fieldID]string
	// run is the keys since the last click, Tab or Enter. It catches a code that is
	// spread over several boxes, and a field that the page empties as it is filled.
	run string
	// held has what was too short to be sure of when the person left it.
	held []string
}

type fieldID struct{ document, number int }

// note records a field's value, and the text that is about to be typed in it.
func (t *typed) note(f focused, text string) {
	if !f.Secret {
		return
	}
	t.run += text
	if f.Number != 0 {
		t.values[fieldID{f.document.Number, f.Number}] = f.Value
	}
	if f.Full {
		t.secrets.Add(f.Value) // a page may send a code at its last digit
	}
}

// erase takes back the last key.
func (t *typed) erase() {
	_, size := utf8.DecodeLastRuneInString(t.run)
	t.run = t.run[:len(t.run)-size]
}

// leave is called before what may send the values, or with submits what surely does.
func (t *typed) leave(submits bool) {
	values := slices.Collect(maps.Values(t.values))
	if !isPartOf(t.run, values) {
		values = append(values, t.run)
	}
	for _, value := range values {
		if submits || len(value) >= surelySecret {
			t.secrets.Add(value)
		} else if !slices.Contains(t.held, value) {
			t.held = append(t.held, value)
		}
	}
	t.run = ""
}

// finish masks all that is left, but for the beginnings of what was typed on.
func (t *typed) finish() {
	t.leave(true)
	whole := slices.Concat(t.held, t.secrets.Theirs())
	for _, value := range t.held {
		if !slices.ContainsFunc(whole, func(other string) bool { return other != value && strings.HasPrefix(other, value) }) {
			t.secrets.Add(value)
		}
	}
}

func isPartOf(part string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, part) })
}
