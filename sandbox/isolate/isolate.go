// Package isolate runs scripts in confined child processes.
//
// goja has no memory limit and cannot always be interrupted, so each top-level
// run has a process to itself, which can be killed. All that such a worker can
// do is send messages up its pipe, and this package trusts none of them.
package isolate

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"time"

	"gatehouse/sandbox/isolate/worker"
)

// WorkerArg is the first argument with which a Pool starts its executable.
const WorkerArg = "__worker"

// RunWorker is the main function of a worker. It never returns.
func RunWorker() { worker.Serve(os.Stdin, os.Stdout) }

// Script is the body of an async function, and the value that it sees as `input`.
type Script struct {
	Name  string // of the skill, for error messages; empty for a script that is not one
	Code  string
	Input json.RawMessage
}

// Limits bound one run, with the skills that it calls. Zero allows nothing.
type Limits struct {
	Time         time.Duration // running time; waiting is not counted
	Memory       int64
	RequestBytes int64 // the largest request body, or arguments of a tool, accepted from the worker
}

// Result is what a run gives back. Logs come with an error too.
type Result struct {
	Value json.RawMessage // null for undefined
	Logs  []string
}

// Host does what a script asks for. Its methods are called concurrently, with
// a context that ends when the run does or when the script aborts the call.
type Host interface {
	Fetch(ctx context.Context, request Request) (*Reply, error)
	Skill(ctx context.Context, name string) (Script, error)
	// Tool gets a valid JSON object of at most Limits.RequestBytes, and returns any JSON value.
	Tool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error)
	// File serves api.files, one call of a run at a time. In both directions, head is
	// valid JSON of at most 1 MiB and data is at most MaxFile bytes. op is unchecked.
	File(ctx context.Context, op string, head json.RawMessage, data []byte) (json.RawMessage, []byte, error)
}

// Request is a script's fetch, unchecked.
type Request struct {
	Service  string // empty for a request without a credential
	Method   string
	URL      string
	Header   [][2]string
	Body     []byte
	Redirect string // follow, manual or error
}

// Reply is the answer to a Request.
type Reply struct {
	Status     int
	URL        string
	Redirected bool
	Header     http.Header
	Body       []byte
	Release    func() // if not nil, called once, when Body has been handed over or dropped
}
