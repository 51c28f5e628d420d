package worker

import (
	"context"
	"encoding/json"
	"time"

	"gatehouse/sandbox/documents"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
	"gatehouse/sandbox/programs"
)

// job is a Go function that must not run in the core. The head that it returns is sent as JSON.
// Nothing interrupts it: past a limit, the watchdog ends the process.
type job func(work *wire.Work) (head any, output []byte, err error)

// jobs is the table of the kinds that Group.Job may name.
var jobs = map[string]job{programs.JobKind: runProgram, documents.TextJob: documentText, documents.UnzipJob: unzip}

var runner programs.Runner

func runProgram(work *wire.Work) (any, []byte, error) {
	var call programs.Call
	if err := json.Unmarshal([]byte(work.Head), &call); err != nil {
		return nil, nil, err
	}
	return runner.Run(context.Background(), call, work.Data, work.Memory)
}

func documentText(work *wire.Work) (any, []byte, error) {
	var format documents.Format
	if err := json.Unmarshal([]byte(work.Head), &format); err != nil {
		return nil, nil, err
	}
	text, err := documents.Text(context.Background(), format, work.Data, work.Memory)
	return nil, text, err
}

func unzip(work *wire.Work) (any, []byte, error) { return documents.Unzip(work.Data) }

func serveWork(p *pipe, dog *watchdog, frame wire.Frame) {
	work := new(wire.Work)
	mustDecode(frame, work)
	dog.begin(time.Duration(work.Nanoseconds), work.Memory)
	output, err := perform(work)
	dog.pause()
	if err != nil {
		p.fail(fault.From(err, fault.Invalid))
		return
	}
	p.send(wire.Encode(wire.KindOutput, 0, output))
}

func perform(work *wire.Work) (output *wire.Parcel, err error) {
	run, known := jobs[work.Name]
	if !known {
		return nil, fault.New(fault.Invalid, "there is no job of the kind %q", work.Name)
	}
	defer func() {
		if problem := recover(); problem != nil {
			err = fault.New(fault.Invalid, "the file could not be read, and may be damaged: %.200v", problem)
		}
	}()
	head, data, err := run(work)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(head)
	if output = (&wire.Parcel{Head: string(encoded), Data: data}); err == nil && !output.Fits() {
		err = wire.TooLarge()
	}
	return output, err
}
