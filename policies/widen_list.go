package policies

import (
	"fmt"
	"reflect"
	"time"
)

// widenings collects sentences, each of which starts with the key that it is about.
type widenings []string

func (w *widenings) add(format string, args ...any) {
	*w = append(*w, fmt.Sprintf(format, args...))
}

// each adds a sentence for each of items that is not among known.
func (w *widenings) each(key, words string, known, items []string) {
	seen := make(map[string]bool, len(known))
	for _, item := range known {
		seen[item] = true
	}
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			*w = append(*w, key+fmt.Sprintf(words, item))
		}
	}
}

func (w *widenings) loosened(key string, was, now Verdict) {
	if now > was {
		w.add("%s: %q in place of %q", key, now, was)
	}
}

func (w *widenings) changed(key, was, now string) {
	if now != was {
		w.add("%s: %q in place of %q", key, now, was)
	}
}

func (w *widenings) differs(was, now any, sentence string) {
	if !reflect.DeepEqual(was, now) {
		*w = append(*w, sentence)
	}
}

func raisedLimit[T int | int64 | time.Duration | Size | Money](w *widenings, key string, was, now T) {
	if now > was {
		w.add("%s: raised from %v to %v", key, was, now)
	}
}
