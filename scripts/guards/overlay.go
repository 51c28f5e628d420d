package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// switchFile joins each edited package. It goes by the program's name, since a worker inherits no environment.
const switchFile = `package %s

import (
	"os"
	"path/filepath"
)

func runsAs(name string) bool { return filepath.Base(os.Args[0]) == name }
`

// detour is an edited copy of a function's body, to be put at the start of the real one.
type detour struct {
	at         int
	code, into string // into is the package's name
}

// overlay returns the files that a build takes in place of the module's own, by their paths in it.
// A build for each guard would take many minutes. So each edited function keeps its body, and
// runs the edited one only if the program has that guard's name.
func overlay(root string, table []guard) (map[string]string, error) {
	files, detours := map[string]string{}, map[string][]detour{}
	var faults []error
	for _, g := range table {
		for _, e := range g.edits {
			data, err := os.ReadFile(filepath.Join(root, e.file))
			var d detour
			if err == nil {
				files[e.file] = strings.ReplaceAll(string(data), "\r\n", "\n")
				d, err = e.detour(files[e.file], g.program())
			}
			if err != nil {
				faults = append(faults, fmt.Errorf("the edit of %q no longer applies to %s: %w; update scripts/guards/table.go", g.name, e.file, err))
			}
			detours[e.file] = append(detours[e.file], d)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	for name, list := range detours {
		slices.SortStableFunc(list, func(a, b detour) int { return cmp.Compare(b.at, a.at) })
		for _, d := range list {
			files[name] = files[name][:d.at] + d.code + files[name][d.at:]
			files[path.Join(path.Dir(name), "runs_as.go")] = fmt.Sprintf(switchFile, d.into)
		}
	}
	return files, nil
}

func (e edit) detour(source, program string) (detour, error) {
	if n := strings.Count(source, e.old); n != 1 {
		return detour{}, fmt.Errorf("%q stands there %d times, not once", e.old, n)
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, e.file, source, parser.SkipObjectResolution)
	if err != nil {
		return detour{}, err
	}
	offset := func(p token.Pos) int { return positions.Position(p).Offset }
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		body := source[offset(function.Body.Pos()):offset(function.Body.End())]
		if !strings.Contains(body, e.old) {
			continue
		}
		// As a function of its own, the copy keeps the meaning of its named results and its defers.
		body = strings.Replace(body, e.old, e.new, 1)
		call := "func() " + body + "(); return"
		if results := function.Type.Results; results != nil {
			call = "return func() " + source[offset(results.Pos()):offset(results.End())] + " " + body + "()"
		}
		return detour{offset(function.Body.Pos()) + 1, fmt.Sprintf(" if runsAs(%q) { %s };", program, call), file.Name.Name}, nil
	}
	return detour{}, fmt.Errorf("%q is not within a function", e.old)
}
