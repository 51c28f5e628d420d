package guard

import (
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Recorder writes one task's journal. The fields are a struct or map that
// becomes the row's JSON; they hold no secret and are not changed afterwards.
type Recorder interface {
	// Append adds a row without waiting for the disk.
	Append(rowType string, fields any)
	// Commit returns once the row, and each row before it, is on disk.
	Commit(rowType string, fields any) error
}

// maxRecorded bounds each piece of outside text in a row.
const maxRecorded = 8 << 10

// actionRow holds all that a decision rested on, so that it can be replayed.
type actionRow struct {
	Action   int64       `json:"action,omitempty"`
	Tool     string      `json:"tool,omitempty"`
	Summary  string      `json:"summary,omitempty"`
	Files    []ShownFile `json:"files,omitempty"`
	Method   string      `json:"method,omitempty"`
	URL      string      `json:"url,omitempty"`
	Service  string      `json:"service,omitempty"`
	Decision string      `json:"decision"`
	Rule     string      `json:"rule"`

	Team           bool   `json:"team,omitempty"` // the rule is the team's
	Write          bool   `json:"write,omitempty"`
	PureQuery      bool   `json:"pure_query,omitempty"`
	RedirectedFrom string `json:"redirected_from,omitempty"`
	Sent           int64  `json:"sent,omitempty"` // as limits.bytes_out counts it
	BodySize       int    `json:"body_size,omitempty"`
	BodySHA256     string `json:"body_sha256,omitempty"`
	BodyBinary     bool   `json:"body_binary,omitempty"`
	Approval       Scope  `json:"approval,omitempty"`

	// Page and Row are the facts of a browser's request, and the row of the table that they led to.
	Page *policies.Page `json:"page,omitempty"`
	Row  policies.Row   `json:"row,omitempty"`
	Own  bool           `json:"own,omitempty"`
	// Noise marks a refusal of what a page did by itself, though it followed the agent's input.
	Noise bool `json:"noise,omitempty"`

	// Flow is the sources whose data the policy would not let go there unasked.
	Flow         []policies.Source `json:"flow,omitempty"`
	FlowApproval Scope             `json:"flow_approval,omitempty"`
	To           string            `json:"to,omitempty"` // the origin that a use would take it to

	// Marks is all that the agent had read, and Unshared the policy's verdict on the flow unless that is to allow.
	Marks    []policies.Source `json:"marks,omitempty"`
	Unshared string            `json:"unshared,omitempty"`
	MovesTab bool              `json:"moves_tab,omitempty"`
	GraphQL  bool              `json:"graphql,omitempty"` // the URL was a GraphQL endpoint

	Reserved policies.Money `json:"reserved,omitempty"`

	// Refused is the code that the agent got in place of a permit.
	Refused fault.Code `json:"refused,omitempty"`
	Reason  string     `json:"reason,omitempty"`
	// Undo names the person's refusals that stand against it, for Allowance.Undo.
	Undo []string `json:"undo,omitempty"`
}

// outcomeRow is what came back. It repeats the decision, so that it can be read alone.
type outcomeRow struct {
	Action   int64  `json:"action"`
	Tool     string `json:"tool,omitempty"`
	Method   string `json:"method,omitempty"`
	URL      string `json:"url,omitempty"`
	Decision string `json:"decision"`
	Rule     string `json:"rule"`

	Status      int    `json:"status,omitempty"`
	Address     string `json:"address,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Size        int64  `json:"size,omitempty"`
	SHA256      string `json:"sha256,omitempty"`
	Error       string `json:"error,omitempty"`
	Outcome     string `json:"outcome,omitempty"` // "unknown" if a write may or may not have arrived

	Cost policies.Money `json:"cost,omitempty"`
}

// row is the action's row, with the refusal if there was one.
func (p *Permit) row(refusal *fault.Error) (rowType string, row *actionRow) {
	g := p.guard
	row = &actionRow{
		Action: p.number, Decision: p.decision.Verdict.String(), Rule: p.decision.Rule,
		Write: p.decision.Write, Approval: p.approval, Flow: p.held, FlowApproval: p.flowApproval,
		Reserved: p.reservation.Amount, Team: policies.IsTeamRule(p.decision.Rule),
	}
	if refusal != nil {
		row.Refused, row.Reason = refusal.Code, g.recorded(refusal.Message)
		row.Undo = p.standingRefusals(refusal)
	}
	r := p.action.Request
	if r == nil {
		if use := p.action.Use; use != nil {
			row.Tool, row.Summary, row.Files = use.Tool, use.Summary, use.Files
			if len(p.held) > 0 {
				row.To = g.recorded(use.To.Origin())
			}
		}
		return "use", row
	}
	row.Method, row.URL, row.Service = r.Method, g.RecordedURL(r.URL.String()), plain.Clip(r.Service, 100)
	row.PureQuery, row.BodyBinary = p.request.GraphQL == policies.PureQuery, refusal != nil && !r.readable()
	if refusal == nil {
		row.Sent = r.Size()
	}
	if r.RedirectedFrom != nil {
		row.RedirectedFrom = g.RecordedURL(r.RedirectedFrom.String())
	}
	if len(r.Body) > 0 {
		row.BodySize, row.BodySHA256 = len(r.Body), p.bodyHash()
	}
	if r.Page != nil {
		row.Page, row.Row, row.Own, row.Files = &r.Page.Facts, p.decision.Row, r.Page.Own, r.Page.Files
		row.Noise = refusal != nil && r.Page.Own && p.pagesDoing()
		row.MovesTab = r.Page.MovesTab
	}
	row.Marks, row.GraphQL = p.read, p.rules.IsGraphQL(p.request)
	if to, leaves := p.destination(); leaves {
		if flow := DecideFlow(p.rules, p.read, to); flow.Verdict != policies.Allow {
			if r.Page.OnlySummoned(p.decision) {
				flow.Verdict = policies.Deny
			}
			row.Unshared = flow.Verdict.String()
		}
	}
	return "request", row
}

func (p *Permit) outcomeRow(outcome Outcome) (rowType string, row *outcomeRow) {
	g := p.guard
	row = &outcomeRow{
		Action: p.number, Decision: p.decision.Verdict.String(), Rule: p.decision.Rule,
		Status: outcome.Status, Address: outcome.Address, ContentType: g.recorded(outcome.ContentType),
		Size: outcome.Size, SHA256: outcome.SHA256,
	}
	if outcome.Err != nil {
		row.Error = g.recorded(outcome.Err.Error())
	}
	if outcome.Unknown {
		row.Outcome = "unknown"
	}
	r := p.action.Request
	if r == nil {
		row.Tool = p.action.Use.Tool
		return "used", row
	}
	row.Method, row.URL = r.Method, g.RecordedURL(r.URL.String())
	return "reply", row
}

// Refuse records a request that was turned away before it could be decided,
// such as one whose URL cannot be parsed.
func (g *Guard) Refuse(method, url string, err error) {
	if g.Allowance.over(meterRefusals, g.Rules()) {
		return
	}
	g.Allowance.count(meterRefusals, 1)
	refusal := fault.From(err, fault.Invalid)
	g.Recorder.Append("request", &actionRow{
		Action: g.actions.Add(1), Method: plain.Clip(method, 40), URL: g.RecordedURL(url),
		Decision: policies.Deny.String(), Rule: "the gate", Refused: refusal.Code, Reason: g.recorded(refusal.Message),
	})
}

func (g *Guard) recorded(text string) string { return plain.Clip(g.Mask(text), maxRecorded) }

// RecordedURL returns a URL as the journal keeps it: with the names in its
// query but not their values, and with no password or fragment. The URL need
// not be valid.
func (g *Guard) RecordedURL(url string) string {
	url, _, _ = strings.Cut(url, "#")
	url, query, hasQuery := strings.Cut(url, "?")
	if scheme, rest, ok := strings.Cut(url, "//"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			url = scheme + "//***" + rest[at:]
		}
	}
	if !hasQuery {
		return g.recorded(url)
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, _, ok := strings.Cut(pair, "="); ok {
			pairs[i] = name + "=***"
		} else if pair != "" {
			pairs[i] = "***"
		}
	}
	return g.recorded(url + "?" + strings.Join(pairs, "&"))
}
