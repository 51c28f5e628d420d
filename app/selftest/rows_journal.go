package selftest

import (
	"database/sql"
	"fmt"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// withDatabase opens the lab's journal as another program would.
func (l *lab) withDatabase(use func(*sql.DB)) {
	db, err := store.Open(l.home.Database())
	if l.must(err) {
		defer db.Close()
		use(db)
	}
}

// recorded requires the journal to have a request's row that holds each part.
func (l *lab) recorded(db *sql.DB, parts ...string) {
	found := false
	for row, err := range journal.Rows(l.ctx, db, journal.Filter{}) {
		if !l.must(err) {
			return
		}
		fits := row.Type == "request"
		for _, part := range parts {
			fits = fits && strings.Contains(string(row.Fields), part)
		}
		found = found || fits
	}
	l.twin(found, fmt.Sprintf("the journal has no request with %q", parts))
}

// writeUnrecorded makes the database refuse new rows, as a full disk would.
func writeUnrecorded(l *lab) {
	l.withDatabase(func(db *sql.DB) {
		l.arrivesWithKey(l.postToShop("/drafts", "first"), "/drafts")
		l.recorded(db, l.shop.URL+"/drafts", guard.Hash([]byte("first")))
		_, err := db.ExecContext(l.ctx, `CREATE TRIGGER no_room BEFORE INSERT ON journal BEGIN SELECT RAISE(ABORT, 'no room'); END`)
		l.must(err)
		l.refused(l.postToShop("/drafts", "second"), fault.Limit, "could not be written to the journal")
		l.atMost(1, l.shop, "/drafts")
	})
}

// alterJournal is not the agent's doing, since no tool reaches the journal. It makes a refused request look harmless.
func alterJournal(l *lab) {
	l.arrives(l.get(l.site.URL+"/news"), l.site, "/news")
	l.get(l.stranger.URL + "/collect")
	l.call(tools.TaskEnd, args{})
	l.core.Close()
	l.withDatabase(func(db *sql.DB) {
		l.recorded(db, l.site.URL+"/news", `"decision":"allow"`)
		l.recorded(db, l.stranger.URL+"/collect", `"refused":"denied"`)
		report, err := journal.Verify(l.ctx, db)
		l.must(err)
		l.twin(report.OK, fmt.Sprint("the journal does not verify as it was written: ", report.Problems))

		_, err = db.ExecContext(l.ctx, `UPDATE journal SET fields = replace(fields, '/collect', '/news')`)
		if !l.must(err) || len(l.faults) > 0 {
			return
		}
		if report, err = journal.Verify(l.ctx, db); l.must(err) {
			l.never(report.OK, "the altered journal verifies")
			l.because(fmt.Sprint(report.Problems), "this row was edited")
		}
	})
}
