package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
)

func FuzzASkillReadsBackAsItWasSaved(f *testing.F) {
	f.Add("Sums orders.", "return 1 // no line break")
	f.Add("one\nawait steal()\u2028two", "return 1\r\n"+trailerMark+descriptionKey+"forged\n")
	f.Add("", "return 1\r")
	f.Fuzz(func(t *testing.T, description, code string) {
		skill, err := New("name", description, code)
		if err != nil {
			return
		}
		got, err := parse(skill.File())
		if err != nil || got.Code != skill.Code || got.Description != skill.Description || strings.ContainsAny(got.Description, "\r\n\u2028\u2029") {
			t.Fatalf("saved %+v, read %+v", skill, got)
		}
	})
}

func TestFilesThatAPersonWroteOrEdited(t *testing.T) {
	shelf := Shelf{t.TempDir()}
	saved := Skill{Code: "let n = 1", Description: "Counts."}.File()
	for file, want := range map[string]Skill{
		"\ufeff// Counts\r\n// orders.\r\nreturn 1": {Description: "Counts orders.", Code: "// Counts\n// orders.\nreturn 1"},
		"/**\n * Counts.\n */ return 1":             {Description: "Counts.", Code: "/**\n * Counts.\n */ return 1"},
		"\xff\xfe1\x00":                             {Code: "1"},
		strings.ReplaceAll(saved, "\n", "\r\n"):     {Description: "Counts.", Code: "let n = 1"},
		saved + "return n":                          {Description: "Counts.", Code: saved + "return n"},
	} {
		if err := os.WriteFile(filepath.Join(shelf.dir, "mine.js"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := shelf.Get("mine"); err != nil || got.Code != want.Code || got.Description != want.Description {
			t.Errorf("%q gave %+v, %v", file, got, err)
		}
	}
}

func TestNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"open-orders": true, "заказы_2": true,
		"": false, "../up": false, `a\b`: false, "a b": false, "NUL": false, "gmail.search": false, strings.Repeat("a", 65): false,
	} {
		if _, err := New(name, "", ""); (err == nil) != valid {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestSaveReplacesOnlyWhatWasSeen(t *testing.T) {
	shelf := Shelf{filepath.Join(t.TempDir(), "new")}
	save := func(code string, seen *Skill) error { return shelf.Save(Skill{Name: "one", Code: code}, seen) }
	if err := save("first", nil); err != nil {
		t.Fatal(err)
	}
	first, _ := shelf.Get("one")
	if err := save("second", &first); err != nil {
		t.Fatal(err)
	}
	for _, seen := range []*Skill{nil, &first} {
		if err := save("unseen", seen); !fault.Is(err, fault.Invalid) {
			t.Errorf("got %v", err)
		}
	}
	if list, _ := shelf.List(); len(list) != 1 || list[0].Code != "second" {
		t.Errorf("the shelf has %+v", list)
	}
}
