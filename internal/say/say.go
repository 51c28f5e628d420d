// Package say words what the person reads, in their language. The English text in the
// source is the key, so it must be a constant. Only the tray app translates; what an
// agent reads or the journal keeps never passes through here.
package say

import (
	"fmt"
	"sync/atomic"
)

// Translator returns the format that stands for an English one.
type Translator interface {
	Text(english string) string
	// Count is given the English plural.
	Count(english string, n int) string
}

var translator atomic.Pointer[Translator]

// Use sets the translator. With nil, the language is English.
func Use(t Translator) {
	if t == nil {
		translator.Store(nil)
		return
	}
	translator.Store(&t)
}

// Text is fmt.Sprintf, with the format translated.
func Text(format string, args ...any) string {
	if t := translator.Load(); t != nil {
		return fmt.Sprintf((*t).Text(format), args...)
	}
	return fmt.Sprintf(format, args...)
}

// Count is Text for a sentence whose form depends on n, which is the first of its arguments.
func Count(n int, one, many string, args ...any) string {
	format := many
	if t := translator.Load(); t != nil {
		format = (*t).Count(many, n)
	} else if n == 1 {
		format = one
	}
	return fmt.Sprintf(format, append([]any{n}, args...)...)
}
