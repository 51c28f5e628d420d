package gate

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// exchange takes one hop from the guard's decision to the journal's outcome.
type exchange struct {
	*Session
	*hop
	group  *guard.Group
	sink   Sink
	cancel context.CancelCauseFunc
	// earlier is the hop's first permit, if it has had one. optional is set if
	// there is a reply to fall back on.
	earlier  *guard.Permit
	optional bool
	// heldBack, if set, reports whether the service's pause must be waited for.
	heldBack func() bool
	// backOff is the wait if the service's rate limit names none.
	backOff time.Duration

	permit     *guard.Permit
	write      bool
	credential credential
	// sensitive is set if the server knows one of the secrets.
	sensitive bool
	watchdog  *watchdog
	outcome   guard.Outcome
	// cost stays zero unless the request may have left the machine.
	cost policies.Money
	// postponed is set if heldBack kept it from being sent, and limited if the reply asks for the wait.
	postponed, limited bool
	waitNamed          bool // by the reply's headers
	wait               time.Duration
	// next is the redirect to follow, if run returns neither reply nor error.
	next *hop
}

func (x *exchange) run(ctx context.Context) (*Reply, error) {
	var err error
	if x.permit, err = x.guard.Authorize(ctx, guard.Action{
		Request: &x.Request, Ready: x.ready, Group: x.group, Repeats: x.earlier, Optional: x.optional,
	}); err != nil {
		return nil, err
	}
	x.write = x.permit.Decision().Write
	x.outcome.Cost = &x.cost
	reply, err := x.perform(ctx)
	if err != nil {
		err = x.explain(ctx, err)
		x.outcome.Err = err
	}
	x.permit.Finish(x.outcome)
	return reply, err
}

// ready finds out, before anyone is asked, whether the request could be sent.
func (x *exchange) ready(ctx context.Context) error {
	rules := x.guard.Rules()
	x.sensitive = x.recall(ctx, rules, x.URL) || x.Service != ""
	if x.sensitive {
		if err := checkWholeReply(x.hop); err != nil {
			return err
		}
	}
	if x.Service != "" {
		if _, err := x.credentialFor(ctx, rules, x.hop); err != nil {
			return x.masker.fault(err)
		}
	}
	return nil
}

func (x *exchange) perform(ctx context.Context) (reply *Reply, err error) {
	if x.postponed = x.heldBack != nil && x.heldBack(); x.postponed {
		return nil, errHeldBack
	}
	var sending share
	if err := x.budget.take(ctx, &sending, int64(len(x.Body))); err != nil {
		return nil, err
	}
	defer sending.release()
	// The credential is read afresh: while a question waited, the service may
	// have been disconnected or its key replaced.
	if x.Service != "" {
		if x.credential, err = x.credentialFor(ctx, x.permit.Rules(), x.hop); err != nil {
			return nil, err
		}
	}
	x.watchdog = x.kennel.start(x.URL.Origin(), x.cancel)
	defer x.watchdog.stop()

	response, err := x.send(ctx)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	sending.release() // whoever waits for a share must hold none
	x.outcome.Status = response.StatusCode
	x.heedRateLimit(response)
	x.outcome.ContentType = x.masker.text(response.Header.Get("Content-Type"))

	if isRedirect(response) && x.redirect != redirectManual {
		discardShort(response)
		x.next, err = x.follow(response)
		return nil, err
	}
	if x.sink != nil && x.isFile(response) {
		return x.stream(ctx, response)
	}
	reply, err = x.receive(ctx, response)
	x.heedComplaint(reply)
	return reply, err
}

func (x *exchange) send(ctx context.Context) (*http.Response, error) {
	target := Target{Host: x.URL.Hostname(), Port: x.URL.Port(), TLS: x.URL.Scheme() == "https", Internal: x.permit.Decision().Internal}
	var sent delivery
	// A priced read goes once, as a write does: a silent resend would be billed and not counted.
	price := x.permit.Reserved()
	response, err := x.pools.roundTrip(ctx, x.wireRequest(), target, x.write || price > 0, &sent)
	if sent.begun {
		x.cost = price
	}
	x.outcome.Address = sent.address()
	x.outcome.Unknown = err != nil && x.write && sent.begun
	return response, err
}

var (
	acceptAny      = []string{"*/*"}
	acceptEncoding = []string{"gzip, deflate"}
)

func (x *exchange) wireRequest() *http.Request {
	header := make(http.Header, len(x.Header)+len(x.credential.header)+3)
	header["User-Agent"] = []string{x.config.UserAgent}
	header["Accept"] = acceptAny
	maps.Copy(header, x.Header)
	request := &http.Request{Method: x.Method, URL: x.URL.Std(), Header: header, ContentLength: int64(len(x.Body))}
	x.credential.attach(request)
	header["Accept-Encoding"] = acceptEncoding
	if len(x.Body) > 0 {
		request.Body = x.openBody()
		request.GetBody = func() (io.ReadCloser, error) { return x.openBody(), nil }
	}
	return request
}

func (x *exchange) openBody() io.ReadCloser {
	// net/http sends a plain bytes.Reader in one packet with the headers. Only
	// a long upload needs to show that it is not silence.
	if len(x.Body) <= smallBody {
		return io.NopCloser(bytes.NewReader(x.Body))
	}
	return io.NopCloser(x.watchdog.watch(bytes.NewReader(x.Body)))
}

// explain turns a failure into what the agent and the journal are told.
func (x *exchange) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = fault.Interrupted(ctx)
	} else if x.open.Err() != nil { // its connection can close before ctx hears of it
		err = fault.Interrupted(x.open)
	}
	var note string
	switch {
	case x.outcome.Unknown:
		note = ". The outcome is unknown: the " + x.Method + " may or may not have taken effect, and was not sent again; check before you repeat it"
	case x.write && x.outcome.Status == 0:
		note = ". Nothing was sent"
	}
	return x.masker.fault(withNote(err, note, x.outcome.Unknown))
}
