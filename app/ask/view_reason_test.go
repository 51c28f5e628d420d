package ask

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gatehouse/sandbox/guard"
)

// clausesIn returns the clauses of every string that the packages' source holds.
func clausesIn(t *testing.T, packages ...string) map[string]bool {
	clauses := map[string]bool{}
	for _, dir := range packages {
		paths, _ := filepath.Glob(filepath.Join("../..", dir, "*.go"))
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value)
					for clause := range strings.SplitSeq(text, "; ") {
						clauses[clause] = true
					}
				}
			}
		}
	}
	return clauses
}

func TestEveryKnownReasonIsStillGiven(t *testing.T) {
	given := clausesIn(t, "policies", "sandbox/guard", "sandbox/files", "browser", "browser/handover", "app/task", "app/tools", "app/core")
	for reason, said := range reasons() {
		found := given[reason]
		for i := range reason { // some are put together from two strings
			found = found || given[reason[:i]] && given[reason[i:]]
		}
		if !found {
			t.Errorf("nothing gives the reason %q any more: put its new wording in reasons", reason)
		}
		if strings.Contains(said, "the person") || strings.Contains(said, "`") || len(said) > 70 {
			t.Errorf("%q is not said briefly, to the person", said)
		}
	}
}

func TestAGroupsReasonsAreSaidOnce(t *testing.T) {
	const flow = "the agent has read private data, and any of it could be in this"
	got := why(flow + "; also, no rule covers this request, so the person is asked; " + flow + "; also, something new")
	if want := "Your private data could be in this; none of your rules covers this; something new"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATitleKeepsTheEndOfALongHost(t *testing.T) {
	origin := "https://bank.example." + strings.Repeat("a.", 100) + "other.example"
	for _, q := range []guard.Question{
		{Tool: "browser_evaluate", Subject: origin},
		{Tool: "browser_file_upload", Subject: origin},
		{Human: &guard.Human{Need: guard.NeedCode, Origin: origin}},
		{Requests: []guard.ShownRequest{{Method: "GET", URL: origin + "/"}}},
		{Flow: &guard.Flow{Sources: []string{"Gmail"}, Destination: origin}, Tool: "browser_type", Subject: origin},
	} {
		view := Describe(q)
		if !strings.Contains(view.Title, "other.example") || strings.Contains(view.Title, "bank.example") {
			t.Errorf("the title is %q", view.Title)
		}
		wantIn(t, fmt.Sprint(view.Facts), origin)
	}
}
