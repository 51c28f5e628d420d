package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"gatehouse/internal/plain"
)

// style is the parameter of a terminal's escape for it.
type style string

const (
	normal style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// maxShown is how much of one result is shown.
const maxShown = 1000

// screen prints the demo. Whatever it is given stays text.
type screen struct {
	out    io.Writer
	width  int
	colour bool
	pause  time.Duration
	fresh  bool // nothing has been printed since the heading
}

func newScreen(out *os.File) *screen {
	// The old Windows console prints escapes as they are.
	understood := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return &screen{out: out, width: widthOf(out), colour: isTerminal(out) && understood && os.Getenv("NO_COLOR") == ""}
}

func widthOf(file *os.File) int {
	const narrowest, widest = 40, 100
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		return widest
	}
	return min(max(width, narrowest), widest)
}

func (s *screen) paint(look style, text string) string {
	if !s.colour || look == normal || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// print wraps text after a label, with its later lines indented to match.
func (s *screen) print(labelLook style, label string, look style, text string) {
	indent := utf8.RuneCountInString(label)
	for _, line := range wrap(plain.Text(text), s.width-indent-1) {
		fmt.Fprintln(s.out, s.paint(labelLook, label)+s.paint(look, line))
		label = strings.Repeat(" ", indent)
	}
	s.fresh = false
}

func (s *screen) blank()            { fmt.Fprintln(s.out) }
func (s *screen) say(text string)   { s.print(normal, "", normal, text) }
func (s *screen) aside(text string) { s.print(normal, "  ", faint, text) }

func (s *screen) heading(title string) {
	rule := strings.Repeat("━", max(3, s.width-utf8.RuneCountInString(title)-5))
	fmt.Fprintf(s.out, "\n%s\n\n", s.paint(bold, "━━ "+title+" "+rule))
	s.fresh = true
}

func (s *screen) paragraph(text string) {
	if !s.fresh {
		s.blank()
	}
	s.say(text)
}

func (s *screen) fact(label, text string) { s.print(bold, fmt.Sprintf("  %-11s", label), normal, text) }

func (s *screen) call(tool string, args map[string]any) {
	if shown, err := json.Marshal(args); err == nil && len(args) > 0 {
		tool += " " + string(shown)
	}
	s.print(cyan, "  agent → ", cyan, tool)
}

func (s *screen) code(text string) {
	for line := range strings.Lines(text) {
		s.print(faint, "  │ ", normal, strings.TrimSuffix(line, "\n"))
	}
}

func (s *screen) result(text string) {
	s.print(green, "  agent ← ", normal, plain.Clip(text, maxShown))
}

// page shows a browser's result, less the marks that only lay it out.
func (s *screen) page(text string, failed bool) {
	label, labelLook := "  agent ← ", green
	if failed {
		labelLook = yellow
	}
	for line := range strings.Lines(plain.Clip(text, 3*maxShown)) {
		line, look := strings.TrimSuffix(line, "\n"), normal
		switch {
		case line == "" || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "### "):
			continue
		case failed || strings.HasPrefix(line, "- denied:"):
			look = yellow
		}
		s.print(labelLook, label, look, line)
		label = strings.Repeat(" ", utf8.RuneCountInString(label))
	}
}

func (s *screen) refusal(text string) {
	s.print(yellow, "  agent ← ", yellow, plain.Clip(text, maxShown))
}

// wrap breaks text into lines of at most width characters, at a space where there is one.
func wrap(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		for utf8.RuneCountInString(line) > width {
			head := string([]rune(line)[:width])
			if space := strings.LastIndexByte(head, ' '); space > 0 {
				head = head[:space+1]
			}
			lines, line = append(lines, strings.TrimRight(head, " ")), line[len(head):]
		}
		lines = append(lines, line)
	}
	return lines
}
