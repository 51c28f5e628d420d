package worker

import (
	"encoding/json"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

// job is a Go function that must not run in the core. The head that it returns is sent as JSON.
// Nothing interrupts it: past a limit, the watchdog ends the process.
type job func(work *wire.Work) (head any, output []byte, err error)

// jobs is the table of the kinds that Group.Job may name.
var jobs = map[string]job{}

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
