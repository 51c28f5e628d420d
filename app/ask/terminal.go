package ask

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gatehouse/sandbox/guard"
)

// swapWindow is how long after a question vanishes that a line is taken to have
// been meant for it, and not for the next.
const swapWindow = 3 * time.Second

// readingTime is how long a question that directly follows another must have been
// on screen for a yes to count. An earlier one was typed before it could be read.
const readingTime = 700 * time.Millisecond

// Terminal asks the questions one at a time on a terminal.
type Terminal struct {
	In    io.Reader
	Out   io.Writer
	Width int // in columns; 80 if not known
	// Typed, if set, is offered each line that is typed while no question waits, and is closed when the input ends.
	Typed chan<- string
}

// Serve answers the queue's questions from the terminal until ctx ends. Once
// the input has ended, each question is denied.
func (t Terminal) Serve(ctx context.Context, queue *Queue) {
	changed := make(chan struct{}, 1)
	defer queue.Watch(func(Event) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	p := &prompter{Terminal: t, queue: queue}
	defer p.hideTyping(false)
	lines := t.lines(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case line, open := <-lines:
			if open {
				p.read(line)
			} else {
				if lines, p.inputEnded = nil, true; t.Typed != nil {
					close(t.Typed)
				}
			}
		}
		p.advance()
		p.hideTyping(p.wantsCode())
	}
}

func (t Terminal) lines(ctx context.Context) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(t.In)
		for {
			line, err := readLine(reader)
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return
			}
			select {
			case lines <- string(line):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// prompter is the state of a terminal between two events.
type prompter struct {
	Terminal
	queue *Queue

	shown      *guard.Question
	vanished   time.Time // when a shown question last closed without an answer
	paused     bool      // waiting for Enter before showing the next
	inputEnded bool
	answered   time.Time // when the last question was answered
	readable   time.Time // from when a yes counts
	showTyping func()    // set while what is typed is hidden
}

func (p *prompter) wantsCode() bool {
	return p.shown != nil && p.shown.Human != nil && p.shown.Human.Need == guard.NeedCode
}

func (p *prompter) hideTyping(hide bool) {
	if file, ok := p.In.(*os.File); ok && hide && p.showTyping == nil {
		p.showTyping = stopEcho(file)
	} else if !hide && p.showTyping != nil {
		p.showTyping()
		p.showTyping = nil
	}
}

// advance brings the screen up to date with the queue.
func (p *prompter) advance() {
	waiting := p.queue.Waiting()
	if p.inputEnded {
		for _, q := range waiting {
			p.queue.Answer(q.ID, guard.Answer{Choice: guard.Deny})
			fmt.Fprintf(p.Out, "\nDenied, since the terminal's input has ended: %s\n", Describe(q).Title)
		}
		return
	}
	if p.shown != nil {
		if len(waiting) > 0 && waiting[0].ID == p.shown.ID {
			return
		}
		fmt.Fprintln(p.Out, "\nThat question no longer needs an answer.")
		p.shown, p.vanished = nil, time.Now()
	}
	switch {
	case len(waiting) == 0 || p.paused:
	case time.Since(p.vanished) < swapWindow:
		p.paused = true
		fmt.Fprint(p.Out, "Another is waiting. Press Enter to see it. ")
	default:
		p.shown = &waiting[0]
		p.hideTyping(p.wantsCode())
		p.show(Describe(*p.shown), len(waiting)-1, false)
		if p.readable = (time.Time{}); time.Since(p.answered) < readingTime {
			p.readable = time.Now().Add(readingTime)
		}
	}
}

// read takes one line that the person typed.
func (p *prompter) read(line string) {
	if p.shown == nil {
		if !p.paused {
			select {
			case p.Typed <- line:
			default:
			}
		}
		p.paused, p.vanished = false, time.Time{}
		return
	}
	if p.showTyping != nil {
		fmt.Fprintln(p.Out) // the Enter was hidden too
	}
	view := Describe(*p.shown)
	if strings.EqualFold(line, "v") || strings.EqualFold(line, "view") {
		p.show(view, 0, true)
		return
	}
	key, known := keyFor(view, line)
	switch {
	case !known && view.Code:
		fmt.Fprint(p.Out, "Type the code itself, or Enter to deny: ")
	case !known:
		fmt.Fprint(p.Out, "Type one of the letters above, or Enter to deny: ")
	case (key.answer.Choice == guard.Allow || key.answer.Choice == guard.Clear) && time.Now().Before(p.readable):
		p.readable = time.Now().Add(readingTime)
		fmt.Fprint(p.Out, "\nIgnored, since it was typed before this question could be read. Answer again: ")
	case p.queue.Answer(p.shown.ID, key.answer):
		fmt.Fprintln(p.Out, key.done)
		p.shown, p.answered = nil, time.Now()
	}
}

// keyFor returns what a typed line means.
func keyFor(view View, line string) (key, bool) {
	word := strings.ToLower(line)
	for _, key := range keys(view) {
		if word == key.letter || word == key.word || (word == "" && key.answer.Choice == guard.Deny) {
			return key, true
		}
	}
	isCode := view.Code && word != "y" && word != "yes"
	return key{done: "Entered.", answer: guard.Answer{Choice: guard.Allow, Code: line}}, isCode
}

// key is one thing that the person can type.
type key struct {
	letter, word, meaning, done string
	answer                      guard.Answer
}

func keys(view View) []key {
	keys := []key{{"n", "no", "Deny (also Enter).", "Denied.", guard.Answer{Choice: guard.Deny}}}
	for _, option := range view.Scopes {
		answer := guard.Answer{Choice: guard.Allow, Scope: option.Scope}
		switch {
		case view.Code: // the code is the yes
		case option.Scope == guard.Once:
			keys = append(keys, key{"y", "yes", view.Yes + ", this once.", "Allowed.", answer})
		default:
			word := string(option.Scope)
			keys = append(keys, key{word[:1], word, option.Label + ". " + option.Meaning, "Allowed.", answer})
		}
	}
	if view.CanClear {
		label, meaning := ClearWords()
		keys = append(keys, key{"c", "clear", label + ". " + meaning, "Forgotten.", guard.Answer{Choice: guard.Clear}})
	}
	if view.CanStop {
		keys = append(keys, key{"s", "stop", "Deny, and stop the task.", "Stopped.", guard.Answer{Choice: guard.Stop}})
	}
	return keys
}
