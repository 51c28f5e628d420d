package worker

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// noteThrow names the global that adapted throw statements call. As a keyword, no script can shadow it.
const noteThrow = "throw"

var (
	flagV = regexp.MustCompile(`/[gimsy]*v[gimsy]*\b`)
	// A class in a class, "--", "&&", "\q" and properties of strings are what v adds to u.
	setNotation = regexp.MustCompile(`\[(\\.|[^\\\]])*(\[|--|&&|\\q)|\\p\{(RGI_|Basic_Emoji|Emoji_Keycap)`)
	badFlags    = regexp.MustCompile(`Invalid flags supplied to RegExp constructor '[a-z]*([dv])[a-z]*'`)
)

// compileAdapted compiles a script, making up in its syntax tree for two things that goja lacks.
func compileAdapted(tree *ast.Program, code string) (*goja.Program, error) {
	if strings.Count(code, "throw") > strings.Count(code, "throw new Error") || flagV.MatchString(code) {
		walk(reflect.ValueOf(tree.Body), adapt)
	}
	return goja.CompileAST(tree, false)
}

func adapt(node any) {
	switch node := node.(type) {
	case *ast.ThrowStatement:
		// Only an Error keeps its place on the way out of an async function.
		node.Argument = &ast.CallExpression{
			Callee: &ast.Identifier{Name: noteThrow, Idx: node.Throw}, ArgumentList: []ast.Expression{node.Argument},
			LeftParenthesis: node.Throw, RightParenthesis: node.Throw,
		}
	case *ast.RegExpLiteral:
		foldsProperty := strings.Contains(node.Flags, "i") && strings.Contains(strings.ToLower(node.Pattern), `\p`)
		if !strings.Contains(node.Flags, "u") && !foldsProperty && !setNotation.MatchString(node.Pattern) {
			node.Flags = strings.Replace(node.Flags, "v", "u", 1)
		}
	}
}

// walk visits each node of a syntax tree, children first.
func walk(v reflect.Value, visit func(any)) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		walk(v.Elem(), visit)
		if !v.IsNil() && v.CanInterface() {
			visit(v.Interface())
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// A DeclarationList repeats nodes that are in the body too.
			if field := v.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
				walk(v.Field(i), visit)
			}
		}
	}
}

// explainFlags rewords goja's refusal of a regular expression flag that is standard JavaScript.
func explainFlags(message string) string {
	return badFlags.ReplaceAllStringFunc(message, func(found string) string {
		if badFlags.FindStringSubmatch(found)[1] == "d" {
			return "the regular expression flag d is not supported; use match.index and the lengths of the groups"
		}
		return "the regular expression flag v is not supported here; use u, with a lookahead in place of a set operation: (?![aeiou])[a-z]"
	})
}
