package translations

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gatehouse/internal/say"
)

// A phrase is one call of say.Text or say.Count in the source.
type phrase struct {
	place   string
	counted bool
}

func phrases(t *testing.T) map[string]phrase {
	found, positions := map[string]phrase{}, token.NewFileSet()
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(source), `"gatehouse/internal/say"`) && filepath.Base(filepath.Dir(path)) != "say" {
			return err
		}
		file, err := parser.ParseFile(positions, path, source, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			name := types.ExprString(call.Fun)
			if file.Name.Name == "say" {
				name = "say." + name
			}
			at, ok := map[string]int{"say.Text": 0, "say.Count": 2}[name]
			if !ok {
				continue
			}
			place := strings.TrimPrefix(positions.Position(call.Pos()).String(), "../../../")
			if english, ok := literal(call.Args[at]); ok {
				found[english] = phrase{place, at == 2}
			} else {
				t.Errorf("%s: the text must be written in the call, or it cannot be translated", place)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func literal(expr ast.Expr) (string, bool) {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		return constant.StringVal(constant.MakeFromLiteral(expr.Value, expr.Kind, 0)), true
	case *ast.BinaryExpr:
		left, leftOK := literal(expr.X)
		right, rightOK := literal(expr.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

var verb = regexp.MustCompile(`%(?:\[(\d+)\])?[-+# 0-9.]*([a-zA-Z%])`)

// verbs lists which argument each of a format's verbs takes, and how.
func verbs(format string) []string {
	taken, next := map[string]bool{}, 1
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		if match[1] != "" {
			next, _ = strconv.Atoi(match[1])
		}
		taken[fmt.Sprint(next, match[2])] = true
		next++
	}
	return slices.Sorted(maps.Keys(taken))
}

func TestEveryPhraseIsTranslated(t *testing.T) {
	used := phrases(t)
	for language, plurals := range map[string][]string{"fr": {"many", "one", "other"}, "ru": {"few", "many", "one", "other"}} {
		messages, err := read(language)
		if err != nil {
			t.Fatal(err)
		}
		for english, p := range used {
			forms, one := map[string]string{}, ""
			switch raw := messages[english]; {
			case raw == nil:
				t.Errorf("%s: %s lacks %q", p.place, language, english)
			case p.counted && (json.Unmarshal(raw, &forms) != nil || !slices.Equal(slices.Sorted(maps.Keys(forms)), plurals)):
				t.Errorf("%s: %s needs the forms %v of %q", p.place, language, plurals, english)
			case !p.counted && json.Unmarshal(raw, &one) != nil:
				t.Errorf("%s: %s needs one text for %q", p.place, language, english)
			case !p.counted:
				forms["other"] = one
			}
			for _, form := range forms {
				if form == "" || strings.Contains(form, "{{") || !slices.Equal(verbs(form), verbs(english)) {
					t.Errorf("%s: %s has %q, which does not take the arguments of %q", p.place, language, form, english)
				}
			}
		}
		for english := range messages {
			if _, ok := used[english]; !ok {
				t.Errorf("%s has %q, which nothing says", language, english)
			}
		}
	}
}

func TestAPhraseHasOneTranslation(t *testing.T) {
	names, _ := fs.Glob(files, "*.json")
	seen := map[string]string{}
	for _, name := range names {
		data, _ := files.ReadFile(name)
		var messages map[string]any
		if err := json.Unmarshal(data, &messages); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for english := range messages {
			key := filepath.Ext(strings.TrimSuffix(name, ".json")) + english
			if other := seen[key]; other != "" {
				t.Errorf("%q stands in %s and %s; keep it in one", english, other, name)
			}
			seen[key] = name
		}
	}
}

func TestTheSystemsLanguageIsSpoken(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does the environment set the language")
	}
	t.Cleanup(func() { say.Use(nil) })
	for locale, want := range map[string]string{"fr_CA": "Annuler", "ru_RU": "Отмена", "de_DE": "Cancel", "en_GB": "Cancel"} {
		t.Setenv("LANGUAGE", locale)
		if err := Load(); err != nil {
			t.Fatal(err)
		}
		if got := say.Text("Cancel"); got != want {
			t.Errorf("under %s: %q, want %q", locale, got, want)
		}
	}
}
