package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	requestCount = 2000

	requestsScript = `
let sum = 0;
for (let i = 1; i <= input.count; i++) {
  const reply = await fetch(input.url + "/orders/" + i);
  sum += (await reply.json()).id;
}
return sum;`
	requestsSum = requestCount * (requestCount + 1) / 2

	// The limits are raised because each round's count passes to the connection's next task.
	requestsPolicy = `version = 1
[network]
allow = ["GET %s/orders/*"]
internal = [%q]
[limits]
requests = 10_000_000
bytes_out = "1GiB"
`
)

var requestsRow = row{
	name: "requests", work: "2,000 sequential GETs from a script to a loopback server, journal on",
	ours: "Gatehouse", peer: "Node's fetch", unit: milliseconds, atMost: 1,
	setUp: func(s *stage) (ours, peer side, err error) {
		shop := &orders{}
		server := httptest.NewServer(shop)
		s.onClose(server.Close)
		policy := fmt.Appendf(nil, requestsPolicy, server.URL, server.Listener.Addr())
		if err := os.WriteFile(s.home.Policy("default"), policy, 0o600); err != nil {
			return nil, nil, err
		}
		c, err := s.session(s.gatehouse())
		if err != nil {
			return nil, nil, err
		}
		script := object{"code": requestsScript, "input": object{"url": server.URL, "count": requestCount}}
		ours = func() (float64, error) { return journalledRequests(s, c, script) }
		peer, err = s.nodeSide("fetch.js", script, requestsSum)
		return shop.counting(ours), shop.counting(peer), err
	},
}

// journalledRequests times a whole task, since only its end waits for the journal's last rows.
func journalledRequests(s *stage, c *client, script object) (float64, error) {
	began := time.Now()
	if err := c.runScript(script, requestsSum); err != nil {
		return 0, err
	}
	var ended struct{ Task string }
	if err := c.call("task_end", object{}, &ended); err != nil {
		return 0, err
	}
	took := time.Since(began)

	log, err := s.command(s.program, "log", "--json", "--task", ended.Task).Output()
	if err != nil {
		return 0, fmt.Errorf("read the journal: %w", err)
	}
	count := map[string]int{}
	for line := range bytes.Lines(log) {
		var row struct{ Type string }
		if err := json.Unmarshal(line, &row); err != nil {
			return 0, fmt.Errorf("read the journal: %w", err)
		}
		count[row.Type]++
	}
	return took.Seconds(), errors.Join(
		expect("the journal's count of requests", count["request"], requestCount),
		expect("the journal's count of replies", count["reply"], requestCount))
}

// orders is the server that both sides read.
type orders struct{ served atomic.Int64 }

func (o *orders) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.served.Add(1)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":%s,"status":"open","total":19.9}`, strings.TrimPrefix(r.URL.Path, "/orders/"))
}

// counting fails a round in which the server did not see each request.
func (o *orders) counting(measure side) side {
	return func() (float64, error) {
		o.served.Store(0)
		figure, err := measure()
		if err != nil {
			return 0, err
		}
		return figure, expect("the server's count of requests", int(o.served.Load()), requestCount)
	}
}
