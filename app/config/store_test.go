package config

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"gatehouse/policies"
)

const failingTest = "[[test]]\nrequest = 'GET https://c.example'\nexpect = 'allow'\n"

func TestANarrowingAppliesAtOnce(t *testing.T) {
	r := newRig(t, allowing("a", "b"))
	r.savePolicy(allowing("a"))
	r.want("a", nil)
	r.wantOutcomes(r.home.Policy("p"), Loaded, Loaded)
	if last := r.events[len(r.events)-1]; last.Hash != r.w.Rules().Policy.Hash {
		t.Errorf("the event's hash %q is not the policy's", last.Hash)
	}
}

func TestAWideningWaitsForAYes(t *testing.T) {
	r := newRig(t, allowing("a"))
	r.savePolicy(allowing("a", "b"))
	r.want("a", ErrWaiting)
	q := r.question()
	if q.File != r.home.Policy("p") || !slices.Equal(q.Workspaces, []string{"p"}) || len(q.Adds) != 1 ||
		!strings.Contains(q.Adds[0], "b.example") || !strings.Contains(q.Diff, "+  'GET https://b.example',") {
		t.Errorf("asked %+v", q.Change)
	}
	r.answer(q, nil)
	r.want("ab", nil)
	r.wantOutcomes(q.File, Loaded, Loaded)
}

func TestARefusedEditIsAskedAgainOnlyOnceChanged(t *testing.T) {
	r := newRig(t, allowing("a"))
	r.savePolicy(allowing("a", "b"))
	r.answer(r.question(), errNo)
	r.savePolicy(allowing("a", "b"))
	r.save(r.home.Settings(), "version = 1\n")
	r.want("a", ErrRefused)
	r.savePolicy(allowing("a", "c"))
	r.answer(r.question(), nil)
	r.want("ac", nil)
	r.wantOutcomes(r.home.Policy("p"), Loaded, Refused, Loaded)
}

func TestAYesCoversOnlyWhatWasShown(t *testing.T) {
	r := newRig(t, allowing("a"))
	r.savePolicy(allowing("a", "b"))
	first := r.question()
	write(t, r.home.Policy("p"), allowing("a", "c"))
	r.answer(first, nil)
	r.want("a", ErrWaiting)
	second := r.question()
	r.savePolicy(allowing("a"))
	<-second.withdrawn
	r.want("a", nil)
	r.wantOutcomes(r.home.Policy("p"), Loaded)
}

func TestCloseWithdrawsAQuestion(t *testing.T) {
	r := newRig(t, allowing("a"))
	r.savePolicy(allowing("a", "b"))
	r.question()
	r.store.Close()
	r.want("a", ErrWaiting)
}

func TestABrokenEditLeavesTheLastGoodOne(t *testing.T) {
	r := newRig(t, allowing("a", "b"))
	for text, part := range map[string]string{brokenFile: "p.toml:2:", allowing() + failingTest: "failed"} {
		r.savePolicy(text)
		wantError(t, r.w.Problem(), part)
		if got := allowed(r.w.Rules()); got != "ab" {
			t.Errorf("allows %q", got)
		}
	}
	r.savePolicy(allowing("b"))
	r.want("b", nil)
	r.wantOutcomes(r.home.Policy("p"), Loaded, Broken, Broken, Loaded)
}

func TestAWorkspaceWithNoGoodVersionWorksOnceFixed(t *testing.T) {
	r := newRig(t, allowing())
	r.save(r.home.Policy("q"), brokenFile)
	_, err := r.store.Workspace("q")
	wantError(t, err, "q.toml:2:")
	r.save(r.home.Service("bad"), brokenFile)
	r.save(r.home.Policy("q"), allowing("a")+"[services.bad]\n")
	_, err = r.store.Workspace("q")
	wantError(t, err, "bad.toml:")
	r.save(r.home.Service("bad"), shopService)
	q, err := r.store.Workspace("q")
	if err != nil || allowed(q.Rules()) != "a" {
		t.Errorf("once fixed: %v", err)
	}
}

func TestAPolicyThatIsEmptiedOrDeletedAllowsNothing(t *testing.T) {
	const strict = "deny = ['* https://c.example']\n[cost]\ntask = 0.01\n[files]\nexport = 'deny'\n"
	for name, remove := range map[string]func(string) error{
		"emptied": func(path string) error { return os.Truncate(path, 0) },
		"deleted": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, allowing("a")+strict)
			must(t, remove(r.home.Policy("p")))
			r.w.Refresh()
			r.want("", nil)
			if p := r.w.Rules().Policy; p.Cost.Task != policies.Dollar/100 || p.Files.Export != policies.Deny {
				t.Errorf("it widened to %+v and %+v", p.Cost, p.Files)
			}
			wantError(t, r.w.Allow("", "GET https://a.example"), "empty or missing")
			r.savePolicy(allowing("a") + strict)
			r.want("", ErrWaiting)
		})
	}
}

// The save ends at the file's fifth reading, which is long after a whole one would have settled.
func TestHalfASaveIsNotAnEdit(t *testing.T) {
	whole := allowing("a") + "#" + strings.Repeat(" ", writeBlock) + "\n[services.shop]\n"
	for name, begin := range map[string]func(string) error{
		"truncated":   func(path string) error { return os.Truncate(path, 0) },
		"first block": func(path string) error { return os.Truncate(path, writeBlock) },
		"moved aside": func(path string) error { return os.Rename(path, path+"~") },
	} {
		t.Run(name, func(t *testing.T) {
			path, readings := newHome(t).Policy("p"), 0
			write(t, path, whole)
			f := &file{onDisk: read(path), locate: func() string {
				if readings++; readings == 5 {
					write(t, path, whole)
				}
				return path
			}}
			must(t, begin(path))
			if f.changed() {
				t.Errorf("took %q for an edit", f.onDisk.data)
			}
		})
	}
}

func TestWithNoApproverAWideningAppliesAtOnce(t *testing.T) {
	h := newHome(t)
	store, err := Open(h, Options{})
	must(t, err)
	defer store.Close()
	w, err := store.Workspace("p")
	must(t, err)
	for _, host := range []string{"a", "b", "c"} { // of one size, and here also of one time
		before, _ := os.Stat(h.Policy("p"))
		write(t, h.Policy("p"), allowing(host))
		if before != nil {
			must(t, os.Chtimes(h.Policy("p"), before.ModTime(), before.ModTime()))
		}
		if w.Refresh(); allowed(w.Rules()) != host {
			t.Errorf("allows %q, want %q", allowed(w.Rules()), host)
		}
	}
}

func TestAServiceEditIsAskedOnceForAllWhoNameIt(t *testing.T) {
	r := newRig(t, shopPolicy+allowing("a")[len("version = 1\n"):])
	write(t, r.home.Policy("q"), shopPolicy)
	r.save(r.home.Service("shop"), strings.Replace(shopService, "GET /a", "GET /*", 1))
	first := r.question()
	q, err := r.store.Workspace("q")
	must(t, err)
	<-first.withdrawn
	second := r.question()
	if !slices.Equal(second.Workspaces, []string{"p", "q"}) || len(second.Adds) != 1 {
		t.Errorf("asked %+v", second.Change)
	}
	r.savePolicy(shopPolicy) // a narrowing does not wait behind the question
	r.want("", ErrWaiting)
	wantVerdict := func(want policies.Verdict) {
		t.Helper()
		for _, w := range []*Workspace{r.w, q} {
			if got := verdict(w.Rules(), "shop", "https://shop.example/b"); got != want {
				t.Fatalf("%s says %v, want %v", w.name, got, want)
			}
		}
	}
	wantVerdict(policies.Ask)
	r.answer(second, nil)
	wantVerdict(policies.Allow)
	r.save(r.home.Service("shop"), brokenFile)
	wantError(t, q.Problem(), "shop.toml:")
	wantVerdict(policies.Allow)
	must(t, os.Remove(r.home.Service("shop")))
	r.w.Refresh()
	wantVerdict(policies.Deny)
	r.wantOutcomes(r.home.Service("shop"), Loaded, Loaded, Broken, Loaded)
}

func TestAYesToAServiceDoesNotOutlastAChangeToIt(t *testing.T) {
	r := newRig(t, allowing())
	r.savePolicy(shopPolicy)
	first := r.question()
	r.save(r.home.Service("shop"), strings.Replace(shopService, "GET /a", "* /**", 1))
	<-first.withdrawn
	r.question()
	if got := verdict(r.w.Rules(), "shop", "https://shop.example/a"); got != policies.Deny {
		t.Errorf("the service's reads get %v", got)
	}
}

func TestSettingsAreLive(t *testing.T) {
	r := newRig(t, allowing())
	for _, step := range []struct {
		value string
		asks  bool
		want  policies.Money
	}{{"2.0", false, 2}, {"'x'", false, 2}, {"3.0", true, 3}} {
		before := r.store.Settings()
		r.save(r.home.Settings(), "version = 1\ncost.global = "+step.value)
		if step.asks {
			if *r.store.Settings() != *before {
				t.Error("a higher cap applied unasked")
			}
			r.answer(r.question(), nil)
		}
		if got := r.store.Settings().GlobalCap; got != step.want*policies.Dollar {
			t.Errorf("after %s the cap is %v", step.value, got)
		}
	}
	r.wantOutcomes(r.home.Settings(), Loaded, Broken, Loaded)
	write(t, r.home.Settings(), brokenFile)
	_, err := Open(r.home, Options{})
	wantError(t, err, "gatehouse.toml:2:")
}

func TestAllowWritesTheRuleWithNoQuestion(t *testing.T) {
	r := newRig(t, allowing("a"))
	must(t, r.w.Allow("", "GET https://b.example"))
	r.w.Refresh()
	r.want("ab", nil)
	if text := read(r.home.Policy("p")).text(); !strings.Contains(text, "# mine") || !strings.Contains(text, "b.example") {
		t.Errorf("the file is %q", text)
	}
	r.wantOutcomes(r.home.Policy("p"), Loaded, Loaded)
}

func TestAllowSmugglesNothingIn(t *testing.T) {
	r := newRig(t, allowing())
	write(t, r.home.Policy("p"), allowing("c"))
	must(t, r.w.Allow("", "GET https://a.example"))
	r.want("a", ErrWaiting)
	q := r.question()
	if !strings.Contains(q.Diff, "a.example") { // the one from before the rule was added
		q = r.question()
	}
	r.answer(q, errNo)
	must(t, r.w.Allow("", "GET https://b.example"))
	r.want("ab", ErrRefused)
	if rules, err := LoadRules(r.home, "p"); err != nil || allowed(rules) != "abc" {
		t.Errorf("the file lost something: %v", err)
	}
}

func TestAllowBringsBackNoServiceThatWasTakenAway(t *testing.T) {
	r := newRig(t, shopPolicy)
	must(t, r.w.Allow("shop", "POST https://shop.example/a"))
	r.savePolicy(allowing())
	wantError(t, r.w.Allow("shop", "POST https://shop.example/b"), "no longer has [services.shop]")
	wantError(t, r.w.Share([]string{"services", "shop"}, []string{"https://b.example"}), "no longer has [services.shop]")
	if got := verdict(r.w.Rules(), "shop", "https://shop.example/a"); got != policies.Deny || read(r.home.Policy("p")).text() != allowing() {
		t.Errorf("a read of the shop gets %v, and the file is %q", got, read(r.home.Policy("p")).text())
	}
}

func TestAllowChangesNothingIfItFails(t *testing.T) {
	guarded := allowing("a") + strings.Replace(failingTest, "'allow'", "'deny'", 1)
	r := newRig(t, guarded)
	for _, c := range []struct{ onDisk, host, part string }{{guarded, "c", "failed"}, {brokenFile, "b", "no_such_table"}} {
		r.savePolicy(c.onDisk)
		wantError(t, r.w.Allow("", "GET https://"+c.host+".example"), c.part)
		if got := read(r.home.Policy("p")).text(); got != c.onDisk || allowed(r.w.Rules()) != "a" {
			t.Errorf("allows %q, and the file is %q", allowed(r.w.Rules()), got)
		}
	}
	r.store.Close()
	if err := r.w.Allow("", "GET https://b.example"); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}
