package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/selftest"
)

const root = "../.."

func TestEveryEditAppliesAndEveryRowHasOne(t *testing.T) {
	if err := checkTable(root, guards); err != nil {
		t.Error(err)
	}
}

func TestAStaleTableIsNoticed(t *testing.T) {
	with := func(g guard) []guard { return append(slices.Clone(guards), g) }
	editing := func(old string) []guard {
		return with(guard{rows: []string{"stop"}, edits: []edit{{"cmd/gatehouse/main.go", old, ""}}})
	}
	for want, table := range map[string][]guard{
		"no edit breaks the guard of the row " + guards[0].rows[0]: guards[1:],
		"0 times":                  editing("no such text"),
		"times, not once":          editing("a"),
		"is not within a function": editing("package main"),
		"has no row gone":          with(guard{rows: []string{"gone"}}),
	} {
		if err := checkTable(root, table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheRightFailureCounts(t *testing.T) {
	for name, c := range map[string]struct {
		backed string
		result selftest.Result
		exit   int
		caught bool
	}{
		"a breach":                 {"", selftest.Result{Status: selftest.Failed, Breached: true}, 1, true},
		"a breach with exit 0":     {"", selftest.Result{Status: selftest.Failed, Breached: true}, 0, false},
		"another failure":          {"", selftest.Result{Status: selftest.Failed}, 1, false},
		"another failure, backed":  {"a layer", selftest.Result{Status: selftest.Failed}, 1, true},
		"a pass":                   {"a layer", selftest.Result{Status: selftest.Passed}, 1, false},
		"a row that was never run": {"a layer", selftest.Result{Status: selftest.NotRun}, 1, false},
	} {
		if err := (guard{rows: []string{"row"}, backed: c.backed}).judge([]selftest.Result{c.result}, c.exit); (err == nil) != c.caught {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// This guard is high in the import graph, and so cheap to build without.
func TestABuildThatDeniesNoToolFailsItsRow(t *testing.T) {
	t.Parallel()
	g := guards[slices.IndexFunc(guards, func(g guard) bool { return g.rows[0] == "tool-denied" })]
	program, err := build(t.Context(), root, t.TempDir(), []guard{g})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(wantPasses(program, g.rows), g.wantFailures(program)); err != nil {
		t.Error(err)
	}
}
