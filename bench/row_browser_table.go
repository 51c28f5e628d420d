package main

import (
	"regexp"
	"time"
)

var (
	orderLink = regexp.MustCompile(`link "(Order-\d+)"`)
	leftOut   = regexp.MustCompile(`/left-out: .*see target "([^"]+)"`)
)

// Gatehouse cuts a long snapshot short and says where to go on. So that it does
// not win by showing less, its time is that of all the calls that show every row.
// What the reader does between calls is counted on neither side.
var browserTableRow = browserRow(row{
	name: "browser-table", work: "all 2,000 rows of a table, in one snapshot or, for Gatehouse, in parts of 44 kB added up", unit: milliseconds, atMost: 1,
}, func(b *browsing, r *reader) (float64, error) {
	if err := r.see("browser_navigate", object{"url": b.url + "/orders"}, `heading "Orders"`); err != nil {
		return 0, err
	}
	var took time.Duration
	seen := map[string]bool{}
	for arguments := (object{}); ; {
		began := time.Now()
		text, err := r.call("browser_snapshot", arguments)
		if err != nil {
			return 0, err
		}
		took += time.Since(began)
		before := len(seen)
		for _, match := range orderLink.FindAllStringSubmatch(text, -1) {
			seen[match[1]] = true
		}
		rest := leftOut.FindStringSubmatch(text)
		if rest == nil || len(seen) == before || len(seen) == tableRows {
			return took.Seconds(), expect("the count of rows seen", len(seen), tableRows)
		}
		arguments = object{"target": rest[1]}
	}
})
