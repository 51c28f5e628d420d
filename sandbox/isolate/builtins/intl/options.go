package intl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Options are a script's options, each as the text that String() gives.
type Options map[string]string

// Setting is one entry of resolvedOptions.
type Setting struct {
	Name  string
	Value any
}

// Error is a refusal, with the JavaScript class to throw it as.
type Error struct{ Class, Message string }

func (e *Error) Error() string { return e.Message }

func rangeError(format string, args ...any) error {
	return &Error{"RangeError", fmt.Sprintf(format, args...)}
}

func typeError(message string) error { return &Error{"TypeError", message} }

// settings reads options, and keeps what they came to and the first mistake.
type settings struct {
	*Locale
	options  Options
	resolved []Setting
	err      error
}

func newSettings(locale *Locale, options Options) settings {
	return settings{Locale: locale, options: options, resolved: []Setting{{"locale", locale.name}}}
}

// Resolved returns the options in force.
func (s *settings) Resolved() []Setting { return s.resolved }

func (s *settings) note(name string, value any) {
	s.resolved = append(s.resolved, Setting{name, value})
}

func (s *settings) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *settings) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := s.options[name]; return ok })
}

// pick reads one of the allowed words. The first is the default, and may be "".
func (s *settings) pick(name string, allowed ...string) string {
	value, given := s.options[name]
	if !given {
		return allowed[0]
	}
	if value == "" || !slices.Contains(allowed, value) {
		s.fail(rangeError("Value %.40q out of range for option %s; use one of: %s", value, name, strings.TrimSpace(strings.Join(allowed, " "))))
		return allowed[0]
	}
	return value
}

// choice is pick for an option that resolvedOptions shows.
func (s *settings) choice(name string, allowed ...string) string {
	value := s.pick(name, allowed...)
	if value != "" {
		s.note(name, value)
	}
	return value
}

func (s *settings) flag(name string) bool {
	return !slices.Contains([]string{"", "false", "0", "null"}, s.options[name])
}

func (s *settings) number(name string, least, most, fallback int) int {
	text, given := s.options[name]
	if !given {
		return fallback
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && value >= float64(least) && value <= float64(most) {
		return int(value)
	}
	s.fail(rangeError("%s value is out of range: it is from %d to %d", name, least, most))
	return fallback
}
