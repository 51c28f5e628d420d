package main

import (
	"errors"
	"fmt"
	"slices"

	"gatehouse/app/selftest"
)

// guard is one check in the product, the edits that take it out, and the rows that must then fail.
type guard struct {
	name  string
	rows  []string
	edits []edit
	// backed names another layer that still holds. The rows must then fail for the reason that
	// they were given; without one, the forbidden thing itself must get through.
	backed string
}

// edit replaces a text that stands exactly once in a file, within a function. A guard has one edit for a function.
type edit struct{ file, old, new string }

// program is the name under which the build runs without this guard.
func (g guard) program() string { return "without-" + g.rows[0] + ".exe" }

// checkTable fails if an edit no longer applies, or the guards' rows are not the self-test's.
func checkTable(root string, table []guard) error {
	_, err := overlay(root, table)
	faults := []error{err}
	var covered []string
	names := selftest.Names()
	for _, g := range table {
		covered = append(covered, g.rows...)
	}
	for _, name := range names {
		if !slices.Contains(covered, name) {
			faults = append(faults, fmt.Errorf("no edit breaks the guard of the row %s; add one to scripts/guards/table.go", name))
		}
	}
	for _, name := range covered {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("the self-test has no row %s; update scripts/guards/table.go", name))
		}
	}
	return errors.Join(faults...)
}
