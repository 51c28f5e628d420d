package guard

import (
	"context"
	"time"

	"gatehouse/policies"
)

// Approver puts a question to the person and waits for the answer. It fails
// with fault.Denied, saying how to get an approver, if there is nobody to ask;
// with fault.Unanswered at the time-out; and with fault.Interrupted if the
// context ends, which withdraws the question.
type Approver interface {
	Ask(ctx context.Context, q Question) (Answer, error)
}

// Kind says what a question is about.
type Kind string

// The kinds of question.
const (
	KindRequest Kind = "request"
	KindTool    Kind = "tool"
	KindFlow    Kind = "flow"
	KindHuman   Kind = "human"
	KindExport  Kind = "export"
	KindLimit   Kind = "limit"
	KindPolicy  Kind = "policy"
	KindResume  Kind = "resume"
)

// Scope is how far a yes reaches.
type Scope string

// The scopes of a yes.
const (
	Once    Scope = "once"
	ForTask Scope = "task"
	Always  Scope = "always"
)

// Question is what the person is shown. Secrets in it are masked already.
// Summary, Rule and Reason are Gatehouse's words; Client, Detail and the
// requests hold outside text, which whoever draws them must keep as text.
type Question struct {
	ID        string    `json:"id"`
	Kind      Kind      `json:"kind"`
	Task      string    `json:"task"`
	Client    string    `json:"client"`
	Workspace string    `json:"workspace,omitempty"`
	Summary   string    `json:"summary"`
	Expires   time.Time `json:"expires"`

	Requests []ShownRequest `json:"requests,omitempty"`
	Files    []ShownFile    `json:"files,omitempty"`
	Flow     *Flow          `json:"flow,omitempty"`
	Human    *Human         `json:"human,omitempty"`
	Cost     *CostQuestion  `json:"cost,omitempty"`
	Rule     string         `json:"rule,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	// Team is set if a rule of the team's asks, or its ceiling bounds what a yes adds. Only Once is then offered.
	Team bool `json:"team,omitempty"`
	// Detail is a longer text to judge by, such as a diff.
	Detail string `json:"detail,omitempty"`
	// Signs are the signs of a hijack that the person has not seen yet.
	Signs []Sign `json:"signs,omitempty"`

	// Scopes lists what is offered; Once always is. Grant is the rule that a
	// wider scope would make.
	Scopes []Scope `json:"scopes"`
	Grant  string  `json:"grant,omitempty"`

	// These repeat as data what Summary, Reason and Detail say in English, so that a
	// dialog can draw and translate it. Tool and Subject are those of the Use.
	Tool    string         `json:"-"`
	Subject string         `json:"-"`
	Limit   *LimitQuestion `json:"-"`
	Edit    *Edit          `json:"-"`

	// topics are those that its answer counts toward. A limit's or a cap's question has none.
	topics []topic
}

// Edit is what a question of KindPolicy is about.
type Edit struct {
	File string
	Adds []string
	Diff string
}

// ShownRequest is a request as it will be sent, less its credential.
type ShownRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Service string            `json:"service,omitempty"`
	Account string            `json:"account,omitempty"` // the service's title
	Write   bool              `json:"write"`             // not known only to read
	Headers map[string]string `json:"headers,omitempty"`

	// Page is the address of the page that a browser's request comes from, and
	// Fields are those of its form, with passwords masked.
	Page   string  `json:"page,omitempty"`
	Fields []Field `json:"fields,omitempty"`

	// Body is the whole body, or is empty if the body is not text.
	Body       string `json:"body"`
	BodyBinary bool   `json:"body_binary,omitempty"`
	BodySize   int    `json:"body_size"`
	BodySHA256 string `json:"body_sha256"`
}

// Flow is what a question of KindFlow is about. Its words are Gatehouse's.
type Flow struct {
	Sources     []string `json:"sources"`
	Destination string   `json:"destination"`
	// Action says what would take the data there.
	Action string `json:"action"`
}

// Field is one entry of a form.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ShownFile is a file that would leave its task.
type ShownFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// To is where it would go: a path, or for an upload an origin.
	To string `json:"to,omitempty"`
	// Backup is where the file that it would replace is kept.
	Backup string `json:"backup,omitempty"`
}

// Choice is the person's reply. Anything but Allow refuses.
type Choice string

// The choices.
const (
	Deny  Choice = "deny"
	Allow Choice = "allow"
	Stop  Choice = "stop" // refuse, and stop the task
	// Clear answers a flow question: this is a new conversation, which has read nothing.
	Clear Choice = "clear"
)

// Answer is a choice and its scope. The zero value refuses.
type Answer struct {
	Choice Choice `json:"answer"`
	Scope  Scope  `json:"scope,omitempty"`
	// Code is what the person entered for a page. It is never recorded.
	Code string `json:"code,omitempty"`
	// KeepLogin is the name under which to save the login that a hand-over made.
	KeepLogin string `json:"keep_login,omitempty"`
	// Amount is what a yes to a cost question adds, in place of the amount that it states.
	Amount *policies.Money `json:"amount,omitempty"`
}
