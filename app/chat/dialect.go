package chat

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	syntax "github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Past these, text is shown as it was written: it would take quadratic time to parse, or too long to draw.
const (
	maxMarkdown = 128 << 10
	maxBlocks   = 2000
	maxMarks    = 4000 // between two blank lines
	maxCells    = 4000
)

var (
	// markdown knows no link definitions, which are never drawn, and which each use would copy.
	markdown = goldmark.New(goldmark.WithExtensions(extension.Linkify), goldmark.WithParser(syntax.NewParser(
		syntax.WithBlockParsers(syntax.DefaultBlockParsers()...),
		syntax.WithInlineParsers(syntax.DefaultInlineParsers()...),
		syntax.WithParagraphTransformers(util.Prioritized(wholeTables{}, 0)),
		syntax.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	))).Parser()

	tooDeep  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){32}`) })
	language = regexp.MustCompile(`^[\w+#-]{0,16}$`)
)

// tame reports whether an answer can be parsed quickly.
func tame(answer string) bool {
	if len(answer) > maxMarkdown {
		return false
	}
	marks := 0
	for line := range strings.Lines(answer) {
		if strings.Trim(line, " \r\n") == "" {
			marks = 0
		}
		for _, mark := range "*_[<`" {
			marks += strings.Count(line, string(mark))
		}
		if marks > maxMarks || tooDeep().MatchString(line) {
			return false
		}
	}
	return true
}

// wholeTables leaves as text a table that is huge, or that would lose cells. The parser
// fills each short row up to the head's width, and cuts each long one down to it.
type wholeTables struct{}

func (wholeTables) Transform(node *ast.Paragraph, reader text.Reader, context syntax.Context) {
	lines := node.Lines()
	columns := maxCells
	for i := range lines.Len() {
		segment := lines.At(i)
		line := strings.TrimSpace(strings.ReplaceAll(string(segment.Value(reader.Source())), `\|`, "x"))
		cells := 1 + strings.Count(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
		if len(line) > maxBlock || cells > columns || cells*lines.Len() > maxCells {
			return
		}
		if strings.Trim(line, "|-: \t") == "" && strings.Contains(line, "-") {
			columns = cells
		}
	}
	extension.NewTableParagraphTransformer().Transform(node, reader, context)
}
