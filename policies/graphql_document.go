package policies

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// mayMutate looks at every operation, not only the named one, so that nothing
// rests on how a server chooses among them.
func (c graphQLCall) mayMutate() bool {
	if !graphQLReadsOneWay(c.document) {
		return true
	}
	document, err := parser.ParseQuery(&ast.Source{Input: c.document})
	if err != nil || len(document.Operations) == 0 {
		return true
	}
	for _, operation := range document.Operations {
		if operation.Operation != ast.Query {
			return true
		}
	}
	// Some servers look up a name that the document lacks among stored operations.
	return c.operationName != "" && document.Operations.ForName(c.operationName) == nil
}

// graphQLReadsOneWay reports whether a document is within MaxGraphQLDepth, and
// whether all lexers agree on where its strings and comments end. Where they do
// not, what is a string to one is a mutation to another.
func graphQLReadsOneWay(document string) bool {
	document = strings.ReplaceAll(document, "\r\n", "\n")
	if !utf8.ValidString(document) || strings.ContainsFunc(document, graphQLMayEndLine) {
		return false
	}
	depth := 0
	for rest, ok := document, true; rest != ""; {
		first := rest[0]
		rest = rest[1:]
		switch first {
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth--
		case '#':
			_, rest, _ = strings.Cut(rest, "\n")
		case '"':
			rest, ok = skipGraphQLString(rest)
		}
		if !ok || depth < 0 || depth > MaxGraphQLDepth {
			return false
		}
	}
	return true
}

// graphQLMayEndLine reports a character that ends a comment for some lexers only.
func graphQLMayEndLine(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r == '\u2028' || r == '\u2029')
}

// skipGraphQLString returns what follows a string, given what follows its first quote.
func skipGraphQLString(text string) (rest string, ok bool) {
	if block, isBlock := strings.CutPrefix(text, `""`); isBlock {
		// Lexers differ on quotes and backslashes in a block string, and old
		// ones take it for three plain strings.
		content, rest, closed := strings.Cut(block, `"""`)
		return rest, closed && !strings.ContainsAny(content, `"\`) && !strings.HasPrefix(rest, `"`)
	}
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[i+1:], true
		}
	}
	return "", false
}
