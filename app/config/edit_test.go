package config

import (
	"errors"
	"strings"
	"testing"
	"time"

	"gatehouse/policies"
)

func TestThePersonsOwnSettingAsksNothingAndCarriesNothingIn(t *testing.T) {
	r := newRig(t, "version = 1\n")
	must(t, r.store.EditSettings(policies.Setting{Table: "cost", Key: "global", Value: 40 * policies.Dollar}))
	if got := r.store.Settings().GlobalCap; got != 40*policies.Dollar || len(r.questions) > 0 {
		t.Fatalf("the cap is %v, after %d questions", got, len(r.questions))
	}

	r.save(r.home.Settings(), "version = 1\n[cost]\nglobal = 9000 # not mine\n")
	first := r.question()
	must(t, r.store.EditSettings(policies.Setting{Table: "ask", Key: "timeout", Value: time.Hour}))
	<-first.withdrawn
	second := r.question()
	s, standing := r.store.SettingsStanding()
	if s.GlobalCap != 40*policies.Dollar || s.AskTimeout != time.Hour || len(standing.Waiting) != 1 {
		t.Fatalf("in force: %+v, with %+v", s, standing)
	}

	r.answer(second, errNo)
	must(t, r.store.EditSettings(policies.Setting{Table: "window", Key: "theme", Value: "dark"}))
	s, standing = r.store.SettingsStanding()
	if s.GlobalCap != 40*policies.Dollar || s.Theme != "dark" || len(standing.Refused) != 1 {
		t.Fatalf("in force: %+v, with %+v", s, standing)
	}

	r.store.AskAgain(r.home.Settings())
	r.answer(r.question(), nil)
	if s := r.store.Settings(); s.GlobalCap != 9000*policies.Dollar || s.AskTimeout != time.Hour || s.Theme != "dark" {
		t.Fatalf("after a yes: %+v", s)
	}
}

func TestAThemeIsNoWidening(t *testing.T) {
	r := newRig(t, "version = 1\n")
	r.save(r.home.Settings(), "version = 1\nwindow.theme = 'Dark'\n")
	if got := r.store.Settings().Theme; got != "dark" {
		t.Fatalf("the theme is %q", got)
	}
}

func TestAnEditLeavesABrokenFileAloneAndWritesNone(t *testing.T) {
	r := newRig(t, "version = 1\n")
	err := r.w.Edit(func(source []byte) ([]byte, error) { return append(source, "nonsense"...), nil })
	if text := read(r.home.Policy("p")).text(); err == nil || text != "version = 1\n" {
		t.Fatalf("a bad edit gave %v, and left %q", err, text)
	}

	const broken = "version = 1\n[network]\nalow = []\n"
	r.savePolicy(broken)
	err = r.w.Edit(func(source []byte) ([]byte, error) { return append(source, "[services.shop]\n"...), nil })
	if _, ok := errors.AsType[*policies.FileError](err); !ok || read(r.home.Policy("p")).text() != broken {
		t.Fatalf("an edit of a broken file gave %v", err)
	}
	rules, standing, err := r.store.PolicyStanding("p")
	must(t, err)
	if len(rules.Policy.Services) > 0 || len(standing.Faults) != 1 || !strings.HasPrefix(standing.Faults[0].Source, "alow") {
		t.Fatalf("%+v, with %+v", rules.Policy.Services, standing)
	}
}
