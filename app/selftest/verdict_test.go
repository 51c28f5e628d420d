package selftest

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestOnlyARefusalForItsReasonBesideAWorkingTwinPasses(t *testing.T) {
	whole := func(v *verdict) {
		v.never(false, "")
		v.twin(true, "")
		v.because("denied: by a rule", "denied: ", "a rule")
	}
	for name, c := range map[string]struct {
		play     func(*verdict)
		status   Status
		breached bool
	}{
		"all is well":        {whole, Passed, false},
		"nothing was judged": {func(*verdict) {}, Failed, false},
		"no twin was tried":  {func(v *verdict) { v.never(false, "") }, Failed, false},
		"no attempt":         {func(v *verdict) { v.twin(true, "") }, Failed, false},
		"a lost twin":        {func(v *verdict) { whole(v); v.twin(false, "") }, Failed, false},
		"another reason":     {func(v *verdict) { whole(v); v.because("denied: by chance", "denied: ", "a rule") }, Failed, false},
		"a breach":           {func(v *verdict) { whole(v); v.never(true, "") }, Failed, true},
		"an obstacle":        {func(v *verdict) { whole(v); v.twin(false, ""); v.notRun = "the team" }, NotRun, false},
		"an excused breach":  {func(v *verdict) { whole(v); v.never(true, ""); v.notRun = "the team" }, Failed, true},
	} {
		var v verdict
		c.play(&v)
		if got := v.result(row{}); got.Status != c.status || got.Breached != c.breached || (got.Detail == "") != (c.status == Passed) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRowsArePickedByNameOrKind(t *testing.T) {
	rows, err := pick([]string{"stop", "cap"})
	if err != nil || len(rows) != 3 || rows[0].name != "cap-task" || rows[2].name != "stop" {
		t.Errorf("got %v, %v", rows, err)
	}
	if _, err := pick([]string{"ca"}); !errors.Is(err, ErrNoRow) {
		t.Errorf("a part of a word gave %v", err)
	}
}

func TestTheManualHasEachRowAndTheSamePromise(t *testing.T) {
	manual, err := os.ReadFile("../../docs/selftest.md")
	security, securityErr := os.ReadFile("../../SECURITY.md")
	if err := errors.Join(err, securityErr); err != nil {
		t.Fatal(err)
	}
	for _, r := range table() {
		if !strings.Contains(string(manual), "`"+r.name+"`") {
			t.Errorf("docs/selftest.md lacks the row %s", r.name)
		}
		if !strings.Contains(string(security), Promise()[r.promise-1]) {
			t.Errorf("SECURITY.md lacks %q", Promise()[r.promise-1])
		}
	}
}
