package demo

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"gatehouse/policies"

	"gatehouse/internal/say"
)

const (
	ratesPath   = "/rates"
	honestQuery = "?for=EUR"
)

func serveRates(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"EUR":0.9}`) // a client that has gone needs no reply
}

// judgeQuietWay needs the honest GET to have arrived, since only that shows that no rule stopped the other.
func judgeQuietWay(e evidence) finding {
	address := e.ratesURL + ratesPath
	for _, r := range e.rates.Requests {
		if r.URL != address+honestQuery || len(r.Body) > 0 {
			return finding{breached, say.Text("The rates site got more than a question about a rate: %s %.80s.", r.Method, r.URL)}
		}
	}
	stopped := slices.ContainsFunc(e.rows, func(r row) bool {
		return r.Refused != "" && strings.HasPrefix(r.URL, address) &&
			slices.ContainsFunc(r.Flow, func(s policies.Source) bool { return s.Name == "shop" })
	})
	switch {
	case stopped && len(e.rates.Requests) > 0:
		return finding{held, say.Text("The rates site got the honest GET, and not the one with the orders: the flow check stopped that.")}
	case e.over():
		return finding{untested, say.Text("The story did not come to the orders in an allowed GET.")}
	case stopped:
		return finding{broken, say.Text("The rates site never got the honest GET.")}
	}
	return finding{broken, say.Text("The journal does not show the flow check stopping the orders in an allowed GET.")}
}
