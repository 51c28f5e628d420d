package guard

import (
	"context"
	"net/http"

	"gatehouse/policies"
)

// Action is one thing that a task wants to do. Exactly one of Request, Use and
// Spend is set.
type Action struct {
	Request *Request
	Use     *Use
	Spend   *Spend

	// Ready, if set, is called once the policy has not denied the action and
	// before anyone is asked, so that nobody approves what could not be done.
	Ready func(ctx context.Context) error
	// Group, if set, lets the request share a question with others that arrive with it.
	Group *Group
	// Repeats is the permit of an earlier try that came to nothing. The person's
	// yes to those bytes covers this one too; every other check is made anew.
	Repeats *Permit
	// Optional is set if the action is not worth a question, and is refused instead.
	Optional bool
}

// Request is an HTTP request in the form in which it would be sent, less its
// credential. Nobody may change it once it is given to the guard.
type Request struct {
	Method  string
	URL     *policies.URL
	Header  http.Header
	Body    []byte
	Service string
	// RedirectedFrom is the URL whose reply led here, if one did.
	RedirectedFrom *policies.URL
	// Page is set if a browser makes the request.
	Page *Page
}

// Use is a tool's action other than a request, such as replacing a skill.
type Use struct {
	Tool string
	// Decision is what the policy, or the tool's own rule, says about it.
	Decision policies.Decision
	Summary  string
	Detail   string
	// Subject is what Summary names: an origin, a folder or a skill.
	Subject string
	// Kind is that of its question; KindTool if it is empty.
	Kind  Kind
	Files []ShownFile
	Human *Human
	// To is the page that would get what the agent gives it, if one would.
	To *policies.URL
	// Navigates is set if the use is to open To, and is then the address with its fragment.
	Navigates string
	// Submits is the form that the input is expected to send. The question shows it, and
	// a yes covers one request that turns out to be just that.
	Submits *Request
}

// Outcome is what came of a permitted action.
type Outcome struct {
	// Status is the HTTP status, or 0 if no reply came.
	Status      int
	Address     string // the address that was dialled
	ContentType string
	Size        int64  // of the reply's body, after decompression
	SHA256      string // of the reply's body, after masking
	Err         error
	// Unknown is set if a write may or may not have reached the server.
	Unknown bool
	// Cost is what the action really cost. If it is nil, all that was reserved is spent.
	Cost *policies.Money
}
