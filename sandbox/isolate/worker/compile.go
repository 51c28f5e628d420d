package worker

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	esbuild "github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

const (
	fileName = "script"
	// Each opening shares the script's first line, so that line numbers hold.
	opening        = "(async function(){"
	loweredOpening = "async function __script(){"
	methodOpening  = "({async method(){"

	noModules = "scripts have no modules (import, export, require): write the code as a function's body, " +
		"use fetch or api for requests, and api.call(name, input) for a saved skill"
)

var moduleSyntax = regexp.MustCompile(`\b(import|export)\b[^;]*$`)

// program is a compiled script. Running it gives the script's async function.
type program struct {
	name, code string
	compiled   *goja.Program
	sourceMap  []byte // if esbuild rewrote it
}

func compile(source wire.Source) (*program, *fault.Error) {
	p := &program{name: source.Name, code: strings.TrimPrefix(source.Code, "\uFEFF")}
	if rest, ok := strings.CutPrefix(p.code, "#!"); ok {
		p.code = "//" + rest
	}
	tree, err := goja.Parse(fileName, opening+p.code+"\n})", parser.WithDisableSourceMaps)
	if err == nil && isOneFunction(tree) {
		if p.compiled, err = compileAdapted(tree, p.code); err == nil {
			return p, nil
		}
	}
	return p, p.lower()
}

// isOneFunction is false for a script that closes the function around it.
func isOneFunction(tree *ast.Program) bool {
	if len(tree.Body) != 1 {
		return false
	}
	statement, ok := tree.Body[0].(*ast.ExpressionStatement)
	if ok {
		_, ok = statement.Expression.(*ast.FunctionLiteral)
	}
	return ok
}

// lower has esbuild rewrite syntax that goja lacks. It also words syntax errors better.
func (p *program) lower() *fault.Error {
	// Only "," or "}" can follow the end of a method, and neither can follow the end
	// of a declaration. So a script that parses in both cannot have closed its function.
	out, failure := p.transform(loweredOpening, "\n}")
	if failure == nil {
		_, failure = p.transform(methodOpening, "\n}})")
	}
	if failure != nil {
		return failure
	}
	p.sourceMap = out.Map
	const symbols = `for (const name of ["asyncIterator", "dispose", "asyncDispose"]) Symbol[name] ??= Symbol.for("Symbol." + name);`
	tree, err := goja.Parse(fileName, "(function(){"+symbols+"\n"+string(out.Code)+"return __script})()", parser.WithDisableSourceMaps)
	if err == nil {
		p.compiled, err = compileAdapted(tree, p.code)
	}
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		at := syntax.File.Position(syntax.Offset)
		return fault.New(fault.ScriptError, "SyntaxError: %s (%s)", explainFlags(syntax.Message), p.place(p.original(at.Line, at.Column)))
	} else if err != nil {
		return fault.New(fault.ScriptError, "%v (in %s)", err, p.title())
	}
	return nil
}

func (p *program) transform(before, after string) (esbuild.TransformResult, *fault.Error) {
	out := esbuild.Transform(before+p.code+after, esbuild.TransformOptions{
		Target: esbuild.ES2022, Sourcemap: esbuild.SourceMapExternal, SourcesContent: esbuild.SourcesContentExclude,
		Supported: map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "regexp-set-notation": true},
	})
	if len(out.Errors) == 0 {
		return out, nil
	}
	text, at := out.Errors[0].Text, out.Errors[0].Location
	if at == nil {
		return out, fault.New(fault.ScriptError, "SyntaxError: %s (in %s)", text, p.title())
	}
	upTo := func(offset int) string { return at.LineText[:min(offset, len(at.LineText))] }
	line, column := at.Line, utf8.RuneCountInString(upTo(at.Column))+1
	switch lines := strings.Split(p.code, "\n"); {
	case moduleSyntax.MatchString(upTo(at.Column + at.Length)):
		text += "; " + noModules
	case line > len(lines):
		text = "the script ends too early, or its brackets do not match"
		line, column, before = len(lines), utf8.RuneCountInString(lines[len(lines)-1])+1, ""
	}
	if line == 1 {
		column -= len(before)
	}
	return out, fault.New(fault.ScriptError, "SyntaxError: %s (%s)", text, p.place(line, column))
}

// original turns a place in what goja compiled into one in the script. Line 0 is none.
func (p *program) original(line, column int) (int, int) {
	if p.sourceMap != nil {
		consumer, err := sourcemap.Parse("", p.sourceMap)
		if err != nil {
			return 0, 0
		}
		_, _, line, column, _ = consumer.Source(line-1, column-1)
		if line == 1 {
			column -= len(loweredOpening)
		}
		return line, column + 1
	}
	lines := strings.Split(p.code, "\n")
	if line < 1 || line > len(lines) {
		return 0, 0
	}
	if line == 1 {
		column -= len(opening)
	}
	// goja counts bytes, and an editor characters.
	text := lines[line-1]
	return line, utf8.RuneCountInString(text[:min(max(column-1, 0), len(text))]) + 1
}

// locate adds to a failure the innermost place on the stack that is in the script.
func (p *program) locate(failure *fault.Error, stack []goja.StackFrame) *fault.Error {
	for _, frame := range stack {
		if at := frame.Position(); at.Filename == fileName {
			if line, column := p.original(at.Line, at.Column); line > 0 {
				return failure.Reworded("%s (%s)", failure.Message, p.place(line, column))
			}
		}
	}
	if p.name != "" {
		return failure.Reworded("%s (in %s)", failure.Message, p.title())
	}
	return failure
}

func (p *program) place(line, column int) string {
	place := fmt.Sprintf("line %d, column %d", max(line, 1), max(column, 1))
	if p.name != "" {
		place += " of " + p.title()
	}
	return place
}

func (p *program) title() string {
	if p.name == "" {
		return "the script"
	}
	return fmt.Sprintf("skill %q", p.name)
}
