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
var browserTableRow = browserRow(row{
	name: "browser-table", work: "snapshots until all 2,000 rows of a table are seen", unit: milliseconds, atMost: 1,
}, func(b *browsing, r *reader) (float64, error) {
	if err := r.see("browser_navigate", object{"url": b.url + "/orders"}, `heading "Orders"`); err != nil {
		return 0, err
	}
	began, seen := time.Now(), map[string]bool{}
	for arguments := (object{}); ; {
		text, err := r.call("browser_snapshot", arguments)
		if err != nil {
			return 0, err
		}
		took, before := time.Since(began), len(seen)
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
