package home

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAGoodNameIsOnePlainFile(f *testing.F) {
	for _, seed := range []string{"shop", "почта-2.b", "", "..", "a/../b", `a\b`, "a.", "a\n", "c:", "NUL.txt"} {
		f.Add(seed)
	}
	h := Home{Config: "home"}
	f.Fuzz(func(t *testing.T, name string) {
		if CheckName("policy", name) != nil {
			return
		}
		if filepath.Dir(h.Policy(name)) != h.Policies() || !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:*? \n\x00") || strings.Trim(name, ".") != name {
			t.Errorf("%q passes", name)
		}
	})
}
