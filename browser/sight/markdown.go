package sight

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
)

var proseLook = look{Prose: true, Elements: 20_000, Characters: 2 * maxBytes, PerText: maxBytes}

// Markdown returns what a tab, or a target in it, shows. A long page ends with the target that reads on.
func (s *Sight) Markdown(ctx context.Context, tab *tabs.Tab, target string) (string, error) {
	root, err := s.capture(ctx, tab, target, proseLook)
	if err != nil {
		return "", err
	}
	// Marks and escapes take room too, so the share of the text shrinks until all fits.
	for room := maxBytes * 9 / 10; ; room = room * 2 / 3 {
		p := &prose{room: room}
		text := p.blocks(root.Children)
		if len(text) > maxBytes-500 && room > 0 {
			continue
		}
		text = clip(text, maxBytes-500)
		if p.rest != nil {
			text += fmt.Sprintf("\n\n[The page goes on. To read on, use browser_read with target %q.]", s.ref(p.rest.place())+onward)
		}
		if text == "" {
			return "[The page shows no text.]", nil
		}
		return text, nil
	}
}

// prose turns a tree into Markdown.
type prose struct {
	room  int   // bytes left
	grace int   // more bytes, to finish a row
	rest  *node // the first element that is left out
}

// take reports whether a node is still to be written.
func (p *prose) take(n *node) bool {
	if p.rest == nil && (n.Gap > 0 || (n.Role != "" && p.room+p.grace <= 0)) {
		p.rest = n
	}
	if p.rest == nil && n.Role != "" {
		p.room -= 3
	}
	return p.rest == nil
}

func hasBlock(n *node) bool {
	if n.Block || n.Frame != "" || n.note != "" {
		return true
	}
	for _, child := range n.Children {
		if hasBlock(child) {
			return true
		}
	}
	return false
}

// blockStart is how a line of text would begin a list, a rule or a heading's underline.
var blockStart = regexp.MustCompile(`(?m)^(\d+)([.)])( |$)|^([-+=#>~])`)

func (p *prose) blocks(nodes []*node) string {
	var blocks []string
	var run strings.Builder
	endRun := func() {
		var lines []string
		for l := range strings.Lines(run.String()) {
			if l = squeeze(l); l != "" {
				lines = append(lines, blockStart.ReplaceAllString(l, `$1\$2$3$4`))
			}
		}
		if run.Reset(); len(lines) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n"))
		}
	}
	for _, n := range nodes {
		if !hasBlock(n) {
			run.WriteString(p.inline(n))
			continue
		}
		endRun()
		if text := p.block(n); text != "" {
			blocks = append(blocks, text)
		}
	}
	endRun()
	return strings.Join(blocks, "\n\n")
}

func (p *prose) block(n *node) string {
	if (n.Control && n.Role != "generic" && n.Role != "textbox") || n.Role == "img" {
		n.Block = false
		return blockStart.ReplaceAllString(squeeze(p.inline(n)), `$1\$2$3$4`)
	}
	if !p.take(n) {
		return ""
	}
	switch {
	case n.note != "":
		return "[" + n.note + "]"
	case n.Role == "heading":
		return p.heading(n)
	case n.Tag == "pre":
		return p.code(n)
	case n.Role == "list":
		return p.list(n)
	case n.Role == "separator":
		return "---"
	case n.Role == "blockquote":
		return indent(p.blocks(n.Children), "> ", "> ")
	case (n.Role == "table" || n.Role == "grid" || n.Role == "treegrid") && !holdsTable(n):
		return p.table(n)
	}
	return p.blocks(n.Children)
}

var levelPattern = regexp.MustCompile(`level=(\d+)`)

func (p *prose) heading(n *node) string {
	level := 2
	if found := levelPattern.FindStringSubmatch(n.States); found != nil {
		level, _ = strconv.Atoi(found[1])
	}
	return indent(squeeze(p.inlines(n.Children)), strings.Repeat("#", min(level, 6))+" ", "")
}

// code indents, since no text can end an indented block as it could a fenced one.
func (p *prose) code(n *node) string {
	var text strings.Builder
	flatten(n, &text)
	return indent(strings.Trim(plain.Text(p.text(strings.TrimSuffix(strings.TrimPrefix(text.String(), " "), " "), 0)), "\n"), "    ", "    ")
}

func (p *prose) list(n *node) string {
	var items []string
	for _, child := range n.Children {
		mark := "- "
		if n.Tag == "ol" {
			mark = fmt.Sprint(len(items)+1, ". ")
		}
		if text := p.blocks([]*node{child}); text != "" {
			items = append(items, indent(text, mark, strings.Repeat(" ", len(mark))))
		}
	}
	return strings.Join(items, "\n")
}

func indent(text, first, others string) string {
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	for i, l := range lines[1:] {
		lines[i+1] = strings.TrimRight(others+l, " ")
	}
	return first + strings.Join(lines, "\n")
}

// holdsTable reports a table that only lays a page out.
func holdsTable(n *node) (holds bool) {
	visit(n, func(inner *node) { holds = holds || (inner != n && inner.Role == "table") })
	return holds
}

func (p *prose) table(n *node) string {
	var rows [][]string
	var around []string
	var collect func(*node)
	collect = func(n *node) {
		for _, child := range n.Children {
			switch {
			case child.isText() || child.Role == "caption":
				around = append(around, p.blocks([]*node{child}))
			case !p.take(child):
			case child.Role == "row":
				rows = append(rows, p.cells(child))
			default:
				collect(child)
			}
		}
	}
	collect(n)
	columns := 1
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	var out strings.Builder
	for i, row := range rows {
		if i == 0 {
			row = append(row, make([]string, columns-len(row))...)
		}
		out.WriteString("\n| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			out.WriteString("\n|" + strings.Repeat(" --- |", columns))
		}
	}
	return strings.TrimSpace(squeeze(strings.Join(around, " ")) + "\n" + out.String())
}

const maxColumns = 100

func (p *prose) cells(row *node) (cells []string) {
	p.grace = 1500
	defer func() { p.grace = 0 }()
	for _, cell := range row.Children {
		if len(cells) == maxColumns && p.rest == nil && !cell.isText() {
			p.rest = cell
		}
		if !cell.isText() && p.rest == nil {
			cells = append(cells, squeeze(p.inline(cell)))
		}
	}
	return cells
}
