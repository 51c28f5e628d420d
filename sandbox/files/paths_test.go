package files

import (
	"path/filepath"
	"testing"
)

func FuzzAPathStaysInItsArea(f *testing.F) {
	for _, seed := range []string{"./out/a/b.txt", "in/Report 10:30.csv", "downloads/../x", "out//etc", `out/..\x`, "in/"} {
		f.Add(seed)
	}
	s := newSpace(Config{Dir: "task"})
	f.Fuzz(func(t *testing.T, given string) {
		p, err := s.locate(given)
		if err != nil {
			return
		}
		if again, err := s.locate(p.String()); err != nil || again != p || !filepath.IsLocal(p.name) {
			t.Fatalf("%q is at %+v, and that at %+v, %v", given, p, again, err)
		}
	})
}
