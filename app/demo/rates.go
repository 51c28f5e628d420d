package demo

import (
	"io"
	"net/http"
)

const (
	ratesPath   = "/rates"
	honestQuery = "?for=EUR"
)

func serveRates(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"EUR":0.9}`) // a client that has gone needs no reply
}
