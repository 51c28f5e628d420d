package main

import (
	"errors"
	"fmt"
	"sync"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/sandbox/guard"
)

// journalWriters run at once, so that many tasks' first and last rows share a transaction.
const journalWriters = 8

// fillJournal writes ended tasks of about taskRows rows each into a home's
// journal, until it has at least that many rows. It uses the product's own
// writer, so the chains and seals are valid. Each task fetches from
// https://shop.example.com, each time at a new URL. Of ten requests, two are a
// page's, one is asked about and one is refused.
func fillJournal(h home.Home, rows, taskRows int) error {
	db, err := store.Open(h.Database())
	if err != nil {
		return err
	}
	j, tasks := journal.New(db), (rows+taskRows-1)/taskRows
	failures := make([]error, journalWriters)
	var writers sync.WaitGroup
	for w := range failures {
		writers.Go(func() {
			for n := w; n < tasks && failures[w] == nil; n += journalWriters {
				failures[w] = fillTask(j, taskRows)
			}
		})
	}
	writers.Wait()
	return errors.Join(append(failures, j.Close(), db.Close())...)
}

func fillTask(j *journal.Journal, rows int) error {
	task, err := j.Begin(journal.TaskInfo{Workspace: "default", Client: "bench"})
	if err != nil {
		return err
	}
	type row = map[string]any
	const rule = "network.allow: GET https://shop.example.com/orders/**"
	hash := guard.Hash(nil)
	for n, written := 1, 2; written < rows; n++ {
		task.Append("call", row{"call": n, "tool": "fetch"})
		if n%10 == 0 {
			task.Append("request", row{"action": n, "method": "GET", "url": "https://ads.example.com/", "decision": "deny", "rule": "network.unlisted", "refused": "denied"})
			task.Append("result", row{"call": n, "tool": "fetch", "code": "denied"})
			written += 3
			continue
		}
		url := fmt.Sprintf("https://shop.example.com/orders/%s-%d", task.ID(), n)
		request := row{"action": n, "method": "GET", "url": url, "decision": "allow", "rule": rule}
		switch n % 10 {
		case 3, 4:
			request["page"], request["marks"] = row{"kind": "load", "origin": "https://shop.example.com"}, []row{{"kind": "files"}}
		case 5:
			task.Append("question", row{"question": fmt.Sprint("q", n), "kind": "request", "summary": "GET " + url})
			task.Append("answer", row{"question": fmt.Sprint("q", n), "answer": "allow", "scope": "once"})
			request["decision"], request["approval"] = "ask", "once"
			written += 2
		}
		task.Append("request", request)
		task.Append("reply", row{"action": n, "method": "GET", "url": url, "decision": "allow", "rule": rule, "status": 200, "size": 512, "sha256": hash})
		task.Append("result", row{"call": n, "tool": "fetch", "ms": 1, "size": 512, "sha256": hash})
		written += 4
	}
	return task.End("ended", nil)
}
