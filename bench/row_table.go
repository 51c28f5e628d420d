package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
)

const (
	manySpends, fewSpends = 100_000, 10_000

	fromCSV  = `const rows = await api.files.table(input.path);`
	fromJSON = `const rows = await (await fetch(input.url)).json();`
	// Each group's sum has a weight of its own, so a row in the wrong group shows.
	groupAndSum = `
const sums = new Map();
for (const row of rows) sums.set(row.campaign, (sums.get(row.campaign) ?? 0) + Number(row.spend));
let check = 0;
for (const [campaign, sum] of sums) check += Number(campaign.slice(-2)) * Math.round(sum * 100);
return check;`

	spendsPolicy = `version = 1
[network]
allow = ["GET %s/*"]
internal = [%q]
[files]
input = %q
`
)

var (
	tableCSVRow        = besideNode("table-csv", "a CSV file", fromCSV)
	tableJSONRow       = besideNode("table-json", "a JSON reply", fromJSON)
	tableCSVGrowthRow  = besideFewer("table-csv-growth", "a CSV file", fromCSV)
	tableJSONGrowthRow = besideFewer("table-json-growth", "a JSON reply", fromJSON)
)

func besideNode(name, source, load string) row {
	return row{
		name: name, work: "grouping and summing 100,000 rows of " + source,
		ours: "Gatehouse", peer: "Node", unit: milliseconds, atMost: 5,
		setUp: func(s *stage) (ours, peer side, err error) {
			c, jobs, err := stageSpends(s, load, manySpends)
			if err != nil {
				return nil, nil, err
			}
			peer, err = s.nodeSide("table.js", jobs[0].script, jobs[0].want)
			return jobs[0].side(c), peer, err
		},
	}
}

func besideFewer(name, source, load string) row {
	return row{
		name: name, work: "grouping and summing " + source + ", with ten times the rows",
		ours: "100,000 rows", peer: "10,000 rows", unit: milliseconds, atMost: 12,
		setUp: func(s *stage) (ours, peer side, err error) {
			c, jobs, err := stageSpends(s, load, manySpends, fewSpends)
			if err != nil {
				return nil, nil, err
			}
			return jobs[0].side(c), jobs[1].side(c), nil
		},
	}
}

// A spendsJob is run_script's arguments for one table, and the right result.
type spendsJob struct {
	script object
	want   int
}

func (j spendsJob) side(c *client) side {
	return meanTime(1, func() error { return c.runScript(j.script, j.want) })
}

// stageSpends starts Gatehouse with a table of each size, in its input folder and on a server.
func stageSpends(s *stage, load string, sizes ...int) (c *client, jobs []spendsJob, err error) {
	in, replies := filepath.Join(s.dir, "in"), http.NewServeMux()
	server := httptest.NewServer(replies)
	s.onClose(server.Close)
	if err := os.Mkdir(in, 0o700); err != nil {
		return nil, nil, err
	}
	for _, size := range sizes {
		asCSV, asJSON, want := spends(size)
		if err := os.WriteFile(filepath.Join(in, fmt.Sprint(size, ".csv")), asCSV, 0o600); err != nil {
			return nil, nil, err
		}
		replies.HandleFunc(fmt.Sprint("GET /", size), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(asJSON) // the result is checked
		})
		input := object{"path": fmt.Sprint("in/", size, ".csv"), "url": fmt.Sprint(server.URL, "/", size)}
		jobs = append(jobs, spendsJob{object{"code": load + groupAndSum, "input": input}, want})
	}
	policy := fmt.Appendf(nil, spendsPolicy, server.URL, server.Listener.Addr(), in)
	if err := os.WriteFile(s.home.Policy("default"), policy, 0o600); err != nil {
		return nil, nil, err
	}
	c, err = s.session(s.gatehouse())
	return c, jobs, err
}

// spends makes the same rows in both forms, and what groupAndSum returns for them.
func spends(count int) (asCSV, asJSON []byte, want int) {
	asCSV, asJSON = []byte("id,date,campaign,clicks,spend\n"), []byte("[")
	for i := range count {
		campaign, cents := 10+i*7%50, i*7919%100_000
		cells := []any{i + 1, 1 + i%28, campaign, i * 31 % 1000, cents / 100, cents % 100}
		asCSV = fmt.Appendf(asCSV, "%d,2026-11-%02d,Campaign %d,%d,%d.%02d\n", cells...)
		asJSON = fmt.Appendf(asJSON, `{"id":%d,"date":"2026-11-%02d","campaign":"Campaign %d","clicks":%d,"spend":%d.%02d},`, cells...)
		want += campaign * cents
	}
	return asCSV, append(bytes.TrimSuffix(asJSON, []byte(",")), ']'), want
}
