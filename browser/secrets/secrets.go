// Package secrets remembers what a task's browser holds that must not be shown:
// the person's passwords, codes and cookies, and the passwords that the agent typed.
package secrets

import (
	"slices"
	"sync"

	"gatehouse/vault"
)

// maxTyped bounds what an agent can make the core remember.
const maxTyped = 200

// Set is one task's secrets. The zero value is ready, and it is safe for concurrent use.
type Set struct {
	masker vault.Masker

	mu     sync.Mutex
	theirs []string
	typed  []Typed
}

// Typed is what the agent entered in a password field.
type Typed struct {
	Field string // the field's name attribute, if it has one
	Value string
}

// Add remembers a secret of the person's, which is then masked everywhere.
func (s *Set) Add(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if secret != "" && !slices.Contains(s.theirs, secret) {
		s.theirs = append(s.theirs, secret)
		s.masker.Add(secret)
	}
}

// Mask hides the person's secrets in text, in all of their usual encodings.
func (s *Set) Mask(text string) string { return s.masker.Mask(text) }

// Theirs returns the person's secrets.
func (s *Set) Theirs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.theirs)
}

// AddTyped remembers a password that the agent typed. Mask leaves it alone: an
// agent could otherwise hide any text from the person by typing it there first.
func (s *Set) AddTyped(typed Typed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if typed.Value != "" && !slices.Contains(s.typed, typed) {
		s.typed = append(s.typed[max(0, len(s.typed)+1-maxTyped):], typed)
	}
}

// Typed returns the passwords that the agent typed.
func (s *Set) Typed() []Typed {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.typed)
}
