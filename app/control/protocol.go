// Package control is the local socket between the core and the commands that
// join it. It can run tools and stop work. By design it has no call that sees
// or answers a question.
package control

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"

	"gatehouse/app/agent"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

// protocolVersion changes whenever a message does.
const protocolVersion = 2

// maxMessage bounds a line. The largest is a script's whole result.
const maxMessage = 96 << 20

// request is one line from a client. The first must be a hello.
type request struct {
	ID     uint64 `json:"id"`
	Method string `json:"method"`

	Version int           `json:"version,omitempty"` // hello
	Options *task.Options `json:"options,omitempty"` // hello, from a client that will call tools
	Call    *task.Call    `json:"call,omitempty"`    // call
	Text    string        `json:"text,omitempty"`    // say
	Name    string        `json:"name,omitempty"`    // stop: a task; forget: a service; clear_marks: a workspace
}

const (
	methodHello      = "hello"
	methodTools      = "tools"
	methodAwaitTools = "await_tools"
	methodCheck      = "check"
	methodCall       = "call"
	methodSay        = "say"
	methodCancel     = "cancel" // of the request with the same ID; it gets no response of its own
	methodStop       = "stop"
	methodStopAll    = "stop_all"
	methodResume     = "resume"
	methodClearMarks = "clear_marks"
	methodForget     = "forget"
	methodYield      = "yield"
	methodHost       = "host"
	methodShow       = "show"
)

// response is one line from the core.
type response struct {
	ID    uint64       `json:"id"`
	Error *fault.Error `json:"error,omitempty"`

	// Event is news of a request that goes on.
	Event *agent.Event `json:"event,omitempty"`

	Tools   []tools.Info  `json:"tools,omitempty"`
	Result  *tools.Result `json:"result,omitempty"`
	Notice  string        `json:"notice,omitempty"`
	Missing []string      `json:"missing,omitempty"`
	Tasks   []string      `json:"tasks,omitempty"`
	Host    Host          `json:"host,omitzero"`
	Done    bool          `json:"done,omitempty"` // resume, clear_marks, yield: whether it had an effect
}

var errTooLong = fmt.Errorf("a message is longer than %d bytes", maxMessage)

// wire sends and receives JSON lines. Many may send at once; one receives.
type wire struct {
	conn   net.Conn
	reader *bufio.Reader
	sendMu sync.Mutex
}

func newWire(conn net.Conn) *wire {
	return &wire{conn: conn, reader: bufio.NewReaderSize(conn, 16<<10)}
}

func (w *wire) send(message any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		return err
	}
	if line.Len() > maxMessage {
		return errTooLong
	}
	w.sendMu.Lock()
	defer w.sendMu.Unlock()
	_, err := w.conn.Write(line.Bytes())
	return err
}

func (w *wire) receive(message any) error {
	var long []byte
	for {
		part, err := w.reader.ReadSlice('\n')
		switch {
		case len(long)+len(part) > maxMessage:
			return errTooLong
		case errors.Is(err, bufio.ErrBufferFull):
			long = append(long, part...)
		case err != nil:
			return err
		case long == nil:
			return json.Unmarshal(part, message)
		default:
			return json.Unmarshal(append(long, part...), message)
		}
	}
}
