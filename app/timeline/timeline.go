// Package timeline turns a task's journal rows into steps in plain words, and
// says what would let a refused step through. It does no I/O. Its texts hold
// outside text, which whoever shows them must keep as text.
package timeline

import (
	"encoding/json"
	"time"

	"gatehouse/app/journal"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	maxLine    = 300  // bytes of each of a step's texts
	maxWaiting = 4096 // steps that are remembered until their outcome comes
	maxHost    = 32   // characters of a host in a title

	ruleGate = "the gate" // refuses what cannot be decided
)

// Kind keeps apart what an agent asked for and what was really done.
type Kind int

// The kinds of step.
const (
	Event    Kind = iota // such as the task's start
	Asked                // a call of the agent's
	Executed             // what Gatehouse did
	Refused              // what it did not do
	Question             // to the person
)

// Step is one thing that happened, with what came back.
type Step struct {
	// Row is the ID of its first row, and Closing that of the row with its outcome, if it has had one.
	Row, Closing   int64
	Time           time.Time
	Kind           Kind
	Title, Subject string
	CameBack       string
	Write, Failed  bool
	// Awaits is set until the outcome has come.
	Awaits Pair
	// Repeats is set by Tidy if the step next to it says why this one failed.
	Repeats bool
	// Sign is set for a sign of a hijack.
	Sign bool

	code fault.Code
}

// Pair tells the row that closes a step: its type, and the value of one of its fields.
type Pair struct {
	Type, Field string
	Value       any
}

// Builder pairs each call with its result, request with its reply, and question
// with its answer. It holds only the steps that wait. The zero value is ready.
type Builder struct{ waiting map[Pair]Step }

// Add takes a row, and returns the step that it begins, or the earlier one that
// it completes. It reports false for the outcome of a step that it has not seen.
func (b *Builder) Add(row journal.Row) (Step, bool) {
	f := decode(row)
	pair, closes := f.pair(row.Type)
	if closes {
		step, seen := b.waiting[pair]
		delete(b.waiting, pair)
		step.Closing, step.Awaits = row.ID, Pair{}
		step.CameBack, step.Failed = f.cameBack(row.Type)
		step.code = fault.Code(f.Code)
		return step, seen
	}
	step := f.step(row.Type)
	if row.Type == "sign" {
		step = signStep(row)
	}
	step.Row, step.Time = row.ID, row.Time
	step.Title, step.Subject = plain.Clip(step.Title, maxLine), plain.Clip(step.Subject, maxLine)
	if pair.Type != "" && step.Kind != Refused && len(b.waiting) < maxWaiting {
		if step.Awaits = pair; b.waiting == nil {
			b.waiting = map[Pair]Step{}
		}
		b.waiting[pair] = step
	}
	return step, true
}

// fields are those of all types of row; see docs/journal.md.
type fields struct {
	Call, Action    int64
	Question        string
	Tool, Summary   string
	Arguments       map[string]json.RawMessage
	Method, URL     string
	Service, To     string
	RedirectedFrom  string `json:"redirected_from"`
	Decision        string
	Rule, Reason    string
	Refused         fault.Code
	Undo            []string
	Write           bool
	BodyBinary      bool `json:"body_binary"`
	Approval        guard.Scope
	FlowApproval    guard.Scope     `json:"flow_approval"`
	Flow, Page      json.RawMessage // their shapes depend on the type
	Status          int
	Size            int64
	LostRows        int64 `json:"lost_rows"`
	Code, Error     string
	Outcome, Answer string
	Scope           guard.Scope
	Name, Path      string
	Origin, Detail  string
	Sites, Input    []string
	Targets         []string
	Requests        []guard.ShownRequest
	Files           []guard.ShownFile
	Human           *guard.Human
	Signs           []guard.Sign
	RowType         string `json:"row_type"`
	Row             json.RawMessage
}

// decode keeps what it can of a row that is not as expected.
func decode(row journal.Row) (f fields) {
	_ = json.Unmarshal(row.Fields, &f)
	return f
}

func (f *fields) pair(rowType string) (pair Pair, closes bool) {
	switch rowType {
	case "call", "result":
		pair = Pair{"result", "call", f.Call}
	case "request", "reply":
		pair = Pair{"reply", "action", f.Action}
	case "use", "used":
		pair = Pair{"used", "action", f.Action}
	case "question", "answer":
		pair = Pair{"answer", "question", f.Question}
	default:
		return pair, false
	}
	return pair, pair.Type == rowType
}

// held returns the private sources whose data kept an action back.
func (f *fields) held() (sources []policies.Source) {
	if f.FlowApproval != "" || json.Unmarshal(f.Flow, &sources) != nil {
		return nil
	}
	return sources
}

// argument returns a call's argument that is a text.
func (f *fields) argument(name string) (text string) {
	_ = json.Unmarshal(f.Arguments[name], &text)
	return text
}
