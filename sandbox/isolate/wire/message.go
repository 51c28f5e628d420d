package wire

import (
	"math"
	"strings"

	"gatehouse/sandbox/fault"
)

// Bounds that a worker keeps to, and that the core enforces.
const (
	MaxCalls    = 128       // unanswered calls
	MaxHead     = 1 << 20   // bytes of a call apart from its body
	MaxHeaders  = 256       // headers of a request
	MaxName     = 256       // bytes of the name of a skill or a tool
	MaxResult   = 16 << 20  // bytes of a result
	MaxFile     = 128 << 20 // bytes of a Parcel's data
	MaxFailure  = 16 << 10  // bytes of a failure's message
	MaxLogBytes = 1 << 20
	MaxLogLines = 10_000
)

// HasRoom reports whether a call of size bytes may join the unanswered ones.
// Only a file can be larger than the room, and it then goes alone.
func HasRoom(open int, openBytes, size, requestBytes int64) bool {
	return open == 0 || open < MaxCalls && openBytes+size <= requestBytes+MaxHead
}

// The statuses with which a worker ends itself when it cannot end just the script.
const (
	ExitTime   = 70
	ExitMemory = 71
)

// Message is the content of a frame.
type Message interface{ fields(*codec) }

// Hello is a worker's first message, sent before it has seen any script.
type Hello struct {
	Version      int64
	Problem      string // why the worker could not confine itself
	NoSeccomp    bool   // the problem is the kernel's
	Confinement  string // the measures in force, one to a line
	AddressSpace int64  // bytes mapped while idle
}

func (m *Hello) fields(c *codec) {
	c.number(&m.Version)
	if m.Version != Version {
		if c.reading {
			c.buf = nil
		}
		return
	}
	c.text(&m.Problem)
	c.flag(&m.NoSeccomp)
	c.text(&m.Confinement)
	c.number(&m.AddressSpace)
}

// Empty is a message that its kind and id say all of.
type Empty struct{}

func (Empty) fields(*codec) {}

// Data is a message of one field.
type Data struct{ Bytes []byte }

func (m *Data) fields(c *codec) { c.body(&m.Bytes) }

// Failure is a fault.Error.
type Failure struct {
	Code, Message, Key string
	TellsOfWrite       bool
}

// FailureOf readies a fault for the pipe.
func FailureOf(e *fault.Error) *Failure {
	return &Failure{string(e.Code), e.Message, e.Key, e.TellsOfWrite}
}

// Fault is the reverse of FailureOf. It checks nothing but that the message is text.
func (m *Failure) Fault() *fault.Error {
	return &fault.Error{Code: fault.Code(m.Code), Message: strings.ToValidUTF8(m.Message, "\uFFFD"), Key: m.Key, TellsOfWrite: m.TellsOfWrite}
}

func (m *Failure) fields(c *codec) {
	c.text(&m.Code)
	c.text(&m.Message)
	c.text(&m.Key)
	c.flag(&m.TellsOfWrite)
}

// Source is a script, or with a name a skill.
type Source struct{ Name, Code string }

func (m *Source) fields(c *codec) {
	c.text(&m.Name)
	c.text(&m.Code)
}

// Tool is a script's use of a tool.
type Tool struct {
	Name string
	Args []byte // a JSON object
}

func (m *Tool) fields(c *codec) {
	c.text(&m.Name)
	c.body(&m.Args)
}

// Parcel is bytes, with JSON that says what they are or what to do with them.
type Parcel struct {
	Name, Head string
	Data       []byte
}

func (m *Parcel) fields(c *codec) {
	c.text(&m.Name)
	c.text(&m.Head)
	c.body(&m.Data)
}

// Fits reports whether m keeps to the bounds.
func (m *Parcel) Fits() bool {
	return len(m.Name) <= MaxName && len(m.Head) <= MaxHead && len(m.Data) <= MaxFile
}

// Work is a run of the Go function that its Parcel names, and its limits.
type Work struct {
	Nanoseconds, Memory int64
	Parcel
}

func (m *Work) fields(c *codec) {
	c.number(&m.Nanoseconds)
	c.number(&m.Memory)
	m.Parcel.fields(c)
}

// Job is a top-level run and its limits.
type Job struct {
	Source
	Nanoseconds, Memory, RequestBytes int64
	Input                             []byte
}

func (m *Job) fields(c *codec) {
	m.Source.fields(c)
	c.number(&m.Nanoseconds)
	c.number(&m.Memory)
	c.number(&m.RequestBytes)
	c.body(&m.Input)
}

// Request is a script's fetch.
type Request struct {
	Service, Method, URL string
	Header               [][2]string
	Body                 []byte
	Redirect             string
}

func (m *Request) fields(c *codec) {
	c.text(&m.Service)
	c.text(&m.Method)
	c.text(&m.URL)
	c.text(&m.Redirect)
	c.pairs(&m.Header, MaxHeaders)
	c.body(&m.Body)
}

// Reply answers a Request.
type Reply struct {
	Status     int64
	URL        string
	Redirected bool
	Header     [][2]string
	Body       []byte
}

func (m *Reply) fields(c *codec) {
	c.number(&m.Status)
	c.text(&m.URL)
	c.flag(&m.Redirected)
	c.pairs(&m.Header, math.MaxInt)
	c.body(&m.Body)
}
