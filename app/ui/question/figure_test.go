package question

import (
	"slices"
	"strings"
	"testing"

	"gatehouse/sandbox/guard"
)

func TestWhatAnEditAddsIsInTheBoxOnlyIfItHasNoRoomAbove(t *testing.T) {
	for _, c := range []struct {
		adds  []string
		boxed bool
	}{
		{slices.Repeat([]string{"a rule"}, maxAdds), false},
		{slices.Repeat([]string{"a rule"}, maxAdds+1), true},
		{[]string{strings.Repeat("a long rule ", 20)}, true},
	} {
		f := newFixture(t)
		f.ask(guard.Question{Kind: guard.KindPolicy, Edit: &guard.Edit{File: "default.toml", Adds: c.adds, Diff: "+x"}})
		if got := slices.ContainsFunc(f.dialog.form.reader.passages, func(p passage) bool { return p.Label == "What it adds" }); got != c.boxed {
			t.Errorf("%q in the box: %t, want %t", c.adds, got, c.boxed)
		}
	}
}

func TestNewFilesDoNotHideOneThatIsReplaced(t *testing.T) {
	f, q := newFixture(t), samples(usual)["export"]
	q.Files = append(slices.Repeat(q.Files[1:], 6), q.Files[0])
	f.ask(q)
	f.wantText(&f.dialog.form.sheet, "replaces a filetotals.csv")
}

func TestWideLettersDoNotPushAHostsEndOutOfTheTitle(t *testing.T) {
	f, q := newFixture(t), samples(usual)["script"]
	q.Subject = "https://bank.example." + strings.Repeat("m", 60) + ".b.example"
	f.ask(q)
	if title := strings.Join(f.dialog.form.title, ""); !strings.HasSuffix(title, ".b.example?") {
		t.Errorf("the title is %q", title)
	}
}
