package chat

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"gatehouse/internal/plain"
)

const (
	// maxBlock is where a paragraph is split, so that streaming never redraws much.
	maxBlock   = 4000
	maxIndent  = 6
	maxColumns = 8
)

// Shape is a kind of Block.
type Shape int

// The shapes.
const (
	Paragraph Shape = iota
	Heading
	Listing
	Rule
	TableHead
	TableRow
)

// Block is a piece of an answer that is drawn on its own.
type Block struct {
	Shape  Shape
	Level  int // of a heading
	Indent int // how many lists it is in
	Quoted bool
	// Marker begins a list's item.
	Marker string
	Spans  []Span
	Cells  []Cell
}

// Cell is a part of a table's row.
type Cell struct {
	Spans []Span
	Right bool // how it is aligned
	// Share is its part of the table's width.
	Share float32
}

// Parse turns Markdown into blocks of plain text. Nothing in them refers to anything that would be loaded.
func Parse(answer string) []Block {
	p := parser{source: []byte(answer)}
	if tame(answer) {
		p.children(markdown.Parse(text.NewReader(p.source)), Block{})
	}
	if len(p.blocks) == 0 || len(p.blocks) > maxBlocks {
		p = parser{}
		p.add(Block{}, []Span{{Text: plain.Text(answer)}})
	}
	return p.blocks
}

type parser struct {
	source []byte
	blocks []Block
	marker string // for the next block
}

func (p *parser) children(parent ast.Node, in Block) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		p.block(node, in)
	}
}

func (p *parser) block(node ast.Node, in Block) {
	switch node := node.(type) {
	case *ast.Heading:
		in.Shape, in.Level = Heading, node.Level
		p.add(in, p.spans(node, Span{Bold: true}))
	case *ast.Blockquote:
		in.Quoted = true
		p.children(node, in)
	case *ast.List:
		p.list(node, in)
	case *ast.ThematicBreak:
		in.Shape = Rule
		p.put(in)
	case *tables.Table:
		p.table(node, in)
	case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
		lines := string(node.Lines().Value(p.source))
		if html, ok := node.(*ast.HTMLBlock); ok && html.HasClosure() {
			lines += string(html.ClosureLine.Value(p.source))
		}
		// Only a language's name is left out.
		if code, ok := node.(*ast.FencedCodeBlock); ok && code.Info != nil && !language.Match(code.Info.Segment.Value(p.source)) {
			lines = string(code.Info.Segment.Value(p.source)) + "\n" + lines
		}
		in.Shape = Listing
		p.add(in, []Span{{Text: plain.Text(strings.TrimRight(lines, "\n")), Mono: true}})
	default:
		p.add(in, p.spans(node, Span{}))
	}
}

func (p *parser) list(list *ast.List, in Block) {
	in.Indent = min(in.Indent+1, maxIndent)
	for item, n := list.FirstChild(), list.Start; item != nil; item, n = item.NextSibling(), n+1 {
		if p.marker = "•"; list.IsOrdered() {
			p.marker = fmt.Sprintf("%d.", n)
		}
		p.children(item, in)
	}
	p.marker = ""
}

func (p *parser) put(block Block) {
	block.Marker, p.marker = p.marker, ""
	p.blocks = append(p.blocks, block)
}

// add puts spans into as many blocks as they need.
func (p *parser) add(block Block, spans []Span) {
	size := 0
	for _, span := range spans {
		for rest := span.Text; rest != ""; rest = rest[len(span.Text):] {
			span.Text = plain.Prefix(rest, maxBlock)
			for _, gap := range []string{"\n", " "} {
				if at := strings.LastIndex(span.Text, gap); at > 0 && len(span.Text) < len(rest) {
					span.Text = span.Text[:at+1]
					break
				}
			}
			if size += len(span.Text); size > maxBlock {
				p.put(block)
				block.Spans, size = nil, len(span.Text)
			}
			block.Spans = append(block.Spans, span)
		}
	}
	if size > 0 {
		p.put(block)
	}
}

func (p *parser) table(table *tables.Table, in Block) {
	var rows [][]Cell
	widths, total := make([]int, len(table.Alignments)), 0
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []Cell
		for node, i := row.FirstChild(), 0; node != nil && i < len(widths); node, i = node.NextSibling(), i+1 {
			cell := Cell{Spans: p.spans(node, Span{Bold: rows == nil}), Right: table.Alignments[i] == tables.AlignRight}
			// Widths move in steps, so that a new row seldom changes those above it.
			width := max(widths[i], min(40, 8+utf8.RuneCountInString(textOf(cell.Spans))/8*8))
			cells, total, widths[i] = append(cells, cell), total+width-widths[i], width
		}
		rows = append(rows, cells)
	}
	for at, cells := range rows {
		if len(widths) > maxColumns {
			p.record(in, rows[0], cells, at)
			continue
		}
		for i := range cells {
			cells[i].Share = float32(widths[i]) / float32(total)
		}
		if in.Shape, in.Cells = TableRow, cells; at == 0 {
			in.Shape = TableHead
		}
		p.put(in)
	}
}

// record gives a row of a table that is too wide as a line for each cell.
func (p *parser) record(in Block, head, cells []Cell, row int) {
	var spans []Span
	for i, cell := range cells {
		if row > 0 && i < len(head) {
			spans = append(spans, Span{Text: plain.Clip(textOf(head[i].Spans), 80) + ": ", Bold: true})
		}
		spans = append(append(spans, cell.Spans...), Span{Text: "\n"})
	}
	p.add(in, spans)
}
