package drive

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

const (
	mostMessages   = 250      // kept for a tab at each level, so that chatter cannot push errors out
	mostPageErrors = 20       // reported for a document
	mostLine       = 1000     // bytes of a message or an address
	mostListing    = 30 << 10 // bytes of a listing
)

// levels are the levels of messages, the gravest first.
var levels = []string{"error", "warning", "info", "debug"}

const levelError, levelWarning, levelInfo, levelDebug = 0, 1, 2, 3

type message struct {
	number int
	text   string
}

type consoleLog struct {
	kept       [4][]message
	total      int
	before     int    // the total when the document came
	counts     [4]int // in the document
	allCounts  [4]int
	fresh      [4]int // since NewErrors
	pageErrors int
}

func (c *consoleLog) newDocument() { c.before, c.counts, c.pageErrors = c.total, [4]int{}, 0 }

func (c *consoleLog) add(level int, text string) {
	c.total++
	c.counts[level]++
	c.allCounts[level]++
	c.fresh[level]++
	c.kept[level] = keepLast(append(c.kept[level], message{c.total, text}), mostMessages)
}

func keepLast[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

func (d *Driver) followConsole() {
	record := func(session chrome.Session, kind, text, url string, line int64) {
		text = "[" + strings.ToUpper(kind) + "] " + indent(d.clip(text, mostLine))
		if url != "" {
			text += fmt.Sprintf(" @ %s:%d", indent(d.clip(url, mostLine)), line)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if s := d.sessions[session.ID]; s != nil {
			s.console.add(levelOf(kind), text)
		}
	}
	chrome.On(d.conn, runtime.ConsoleAPICalled, func(session chrome.Session, e *runtime.EventConsoleAPICalled) {
		var words []string
		for _, arg := range e.Args[:min(len(e.Args), 50)] {
			words = append(words, wording(arg))
		}
		place := &runtime.CallFrame{}
		if e.StackTrace != nil && len(e.StackTrace.CallFrames) > 0 {
			place = e.StackTrace.CallFrames[0]
		}
		record(session, string(e.Type), strings.Join(words, " "), place.URL, place.LineNumber)
	})
	chrome.On(d.conn, log.EntryAdded, func(session chrome.Session, e *log.EventEntryAdded) {
		record(session, string(e.Entry.Level), e.Entry.Text, e.Entry.URL, e.Entry.LineNumber)
	})
	chrome.On(d.conn, runtime.ExceptionThrown, func(session chrome.Session, e *runtime.EventExceptionThrown) {
		text := (&tabs.ThrownError{Details: e.ExceptionDetails}).Error()
		record(session, "error", text, "", 0)
		var tab *tabs.Tab
		report := d.holds(func() bool {
			s := d.sessions[session.ID]
			if s == nil {
				return false
			}
			tab = s.tab
			s.console.pageErrors++
			return s.console.pageErrors <= mostPageErrors
		})
		if report && d.config.OnPageError != nil {
			d.config.OnPageError(tab, d.clip(text, mostLine))
		}
	})
}

// indent keeps the later lines of a page's text from passing for lines of ours.
var indent = strings.NewReplacer("\n", "\n  ", "\r", "").Replace

func levelOf(kind string) int {
	switch kind {
	case "error", "assert":
		return levelError
	case "warning":
		return levelWarning
	case "log", "info", "dir", "dirxml", "table", "count", "timeEnd":
		return levelInfo
	}
	return levelDebug
}

// wording gives a logged value about as a console shows it.
func wording(value *runtime.RemoteObject) string {
	var text string
	if value.Type == "string" && json.Unmarshal(value.Value, &text) == nil {
		return text
	}
	if value.Preview == nil || value.Subtype != "" && value.Subtype != "array" {
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
	var parts []string
	for _, property := range value.Preview.Properties {
		if value.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if value.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Console lists the messages of a level ("info" if empty) and graver, since the
// document came, or with all since the tab opened.
func (d *Driver) Console(tab *tabs.Tab, level string, all bool) (string, error) {
	least := slices.Index(levels, cmp.Or(level, "info"))
	if least < 0 {
		return "", fault.New(fault.Invalid, "The level must be error, warning, info or debug.")
	}
	return with(d, tab, func(s *state) string {
		counts, after := s.console.counts, s.console.before
		if all {
			counts, after = s.console.allCounts, 0
		}
		var chosen []message
		matching := 0
		for level := range least + 1 {
			matching += counts[level]
			chosen = append(chosen, s.console.kept[level]...)
		}
		slices.SortFunc(chosen, func(a, b message) int { return a.number - b.number })
		var lines []string
		for _, m := range chosen {
			if m.number > after {
				lines = append(lines, m.text)
			}
		}
		head := fmt.Sprintf("Total messages: %d (Errors: %d, Warnings: %d)\n", s.console.total-after, counts[levelError], counts[levelWarning])
		return strings.TrimSpace(head + listing(lines, matching-len(lines), "Choose a graver level to see further back."))
	}), nil
}

// NewErrors returns how many errors and warnings the tab has logged since it was last asked.
func (d *Driver) NewErrors(tab *tabs.Tab) (errors, warnings int) {
	d.update(tab, func(s *state) {
		errors, warnings = s.console.fresh[levelError], s.console.fresh[levelWarning]
		s.console.fresh = [4]int{}
	})
	return errors, warnings
}

// listing joins the last lines that fit, and says how many came before them.
func listing(lines []string, dropped int, advice string) string {
	first, size := len(lines), 0
	for first > 0 && size+len(lines[first-1]) < mostListing {
		first--
		size += len(lines[first]) + 1
	}
	text := strings.Join(lines[first:], "\n")
	if dropped += first; dropped > 0 {
		return fmt.Sprintf("(%d earlier ones are left out. %s)\n%s", dropped, advice, text)
	}
	return text
}
