// The load test adds this file to cmd/gatehouse with `go build -overlay`. No release has it.
package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"syscall"

	"gatehouse/sandbox/isolate"
)

// plainProgram is set in a build with the race detector, whose shadow memory no worker's cap has room for.
var plainProgram string

func init() {
	switch {
	case len(os.Args) < 2:
	case os.Args[1] == isolate.WorkerArg && plainProgram != "":
		panic(syscall.Exec(plainProgram, os.Args, os.Environ()))
	case os.Args[1] == "serve":
		listener, err := net.Listen("unix", fmt.Sprint("@gatehouse-probe-", os.Getpid()))
		if err != nil {
			panic(err)
		}
		go func() { panic(http.Serve(listener, probe())) }()
	}
}

func probe() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/figures", func(w http.ResponseWriter, _ *http.Request) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		fmt.Fprintln(w, runtime.NumGoroutine(), heap[0].Value.Uint64())
	})
	mux.HandleFunc("/goroutines", func(w http.ResponseWriter, _ *http.Request) { _ = pprof.Lookup("goroutine").WriteTo(w, 1) })
	mux.HandleFunc("/heap", func(w http.ResponseWriter, _ *http.Request) {
		runtime.GC()
		runtime.GC() // the second empties the pools
		_ = pprof.WriteHeapProfile(w)
	})
	// This shows that a race would be reported.
	mux.HandleFunc("/race", func(w http.ResponseWriter, _ *http.Request) {
		count, done := 0, make(chan bool)
		go func() { count++; done <- true }()
		count++
		fmt.Fprintln(w, <-done, count)
	})
	return mux
}
