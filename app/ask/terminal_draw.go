package ask

import (
	"fmt"
	"strings"
	"time"
)

// How much of a section, and of one that is a list, is shown before the person asks for all.
const (
	briefLines     = 30
	briefListLines = 400
)

// show prints a question. Each line of outside text begins with a bar and is
// wrapped here, so that none of it can stand where Gatehouse's own words do.
func (p *prompter) show(view View, more int, whole bool) {
	var out strings.Builder
	width := max(p.Width, 40)
	if p.Width == 0 {
		width = 80
	}
	fmt.Fprintf(&out, "\n── Gatehouse asks %s\n", strings.Repeat("─", min(width, 80)-19))
	hang(&out, "", view.Title, width)
	for _, fact := range view.Facts {
		hang(&out, fmt.Sprintf("  %-10s ", fact.Label), fact.Value, width)
	}
	cut := false
	for _, section := range view.Sections {
		fmt.Fprintf(&out, "\n  %s (%s):\n", section.Label, section.Source)
		lines := wrap(section.Text, width-5)
		hidden := 0
		if !whole && section.List {
			hidden = max(0, len(lines)-briefListLines)
		} else if !whole {
			hidden = max(0, len(lines)-briefLines)
		}
		for _, line := range lines[:len(lines)-hidden] {
			fmt.Fprintf(&out, "  │ %s\n", line)
		}
		if hidden > 0 {
			cut = true
			fmt.Fprintf(&out, "  … and %d more lines, which are part of it.\n", hidden)
		}
	}
	out.WriteByte('\n')
	for _, key := range keys(view) {
		hang(&out, "  "+key.letter+"  ", key.meaning, width)
	}
	if cut {
		out.WriteString("  v  View all of it.\n")
	}
	fmt.Fprintf(&out, "Denied in %s unless you answer", time.Until(p.shown.Expires).Round(time.Second))
	if more > 0 {
		fmt.Fprintf(&out, "; %d more waiting", more)
	}
	if view.Code {
		out.WriteString(". Code (hidden): ")
	} else {
		fmt.Fprintf(&out, ". %s? [y/N] ", view.Yes)
	}
	fmt.Fprint(p.Out, out.String())
}

// leastWidth is the room for text however long its label is. With none, wrap would never end.
const leastWidth = 10

// hang prints text after a label, with its later lines indented to match.
func hang(out *strings.Builder, label, text string, width int) {
	for _, line := range wrap(text, max(width-len(label)-1, leastWidth)) {
		fmt.Fprintf(out, "%s%s\n", label, line)
		label = strings.Repeat(" ", len(label))
	}
}

// wrap breaks text into lines of at most width columns, after a space where one is near.
func wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(text, "\t", "    "), "\n"), "\n") {
		for {
			end := fitting(line, width)
			if space := strings.LastIndexByte(line[:end], ' '); end < len(line) && space > end/2 {
				end = space + 1
			}
			lines = append(lines, line[:end])
			if line = line[end:]; line == "" {
				break
			}
		}
	}
	return lines
}

// fitting returns how many bytes of line surely fit in width columns.
func fitting(line string, width int) int {
	const firstWide = 0x1100 // no character before Hangul takes two columns
	for i, r := range line {
		width--
		if r >= firstWide {
			width--
		}
		if width < 0 {
			return i
		}
	}
	return len(line)
}
