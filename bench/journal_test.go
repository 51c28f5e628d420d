package main

import (
	"testing"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
)

func TestAFilledJournalVerifies(t *testing.T) {
	h, err := home.At(t.TempDir())
	if err == nil {
		err = h.Create()
	}
	if err == nil {
		err = fillJournal(h, 500, 50)
	}
	if err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(h.Database())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if report, err := journal.Verify(t.Context(), db); err != nil || !report.OK || report.Tasks != 10 || report.Rows < 500 {
		t.Fatalf("%+v, %v", report, err)
	}
}
