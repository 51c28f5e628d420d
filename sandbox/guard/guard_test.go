package guard_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const basePolicy = `version = 1
[network]
allow = ["GET https://read.example", "POST https://write.example"]
deny = ["* https://read.example/admin/**"]
graphql = ["https://read.example/graphql"]
unlisted = "ask"
`

// rig is a guard with a scripted person and a journal in memory.
type rig struct {
	*guard.Guard
	rules atomic.Pointer[policies.Rules]

	mu        sync.Mutex
	rows      []string
	diskFull  bool
	questions []guard.Question
	person    func(context.Context, guard.Question) (guard.Answer, error)
}

func newRig(t *testing.T, extra string, choice guard.Choice) *rig {
	r := &rig{person: func(context.Context, guard.Question) (guard.Answer, error) { return guard.Answer{Choice: choice}, nil }}
	r.load(t, basePolicy+extra)
	r.Guard = guard.New(guard.Config{
		Rules: r.rules.Load, Recorder: r, Approver: r,
		Mask:     func(s string) string { return strings.ReplaceAll(s, "hunter2", "[masked]") },
		Remember: func(string, string) error { return errors.New("the file is read-only") },
	})
	return r
}

func (r *rig) load(t *testing.T, text string) {
	policy, err := policies.ParsePolicy("test.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	r.rules.Store(policies.NewRules(policy, nil))
}

func (r *rig) Ask(ctx context.Context, q guard.Question) (guard.Answer, error) {
	r.mu.Lock()
	r.questions = append(r.questions, q)
	r.mu.Unlock()
	return r.person(ctx, q)
}

func (r *rig) Append(rowType string, fields any) {
	data, _ := json.Marshal(fields)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows = append(r.rows, rowType+" "+string(data))
}

func (r *rig) Commit(rowType string, fields any) error {
	if r.diskFull {
		return errors.New("disk full")
	}
	r.Append("committed "+rowType, fields)
	return nil
}

func request(line, body string) guard.Action {
	method, address, _ := strings.Cut(line, " ")
	url, err := policies.ParseURL(address)
	if err != nil {
		panic(err)
	}
	return guard.Action{Request: &guard.Request{
		Method: method, URL: url, Body: []byte(body), Header: http.Header{"Content-Type": {"application/json"}},
	}}
}

// try returns the code of the refusal, or "" for a permit.
func (r *rig) try(action guard.Action) fault.Code {
	permit, err := r.Authorize(context.Background(), action)
	if err != nil {
		return fault.From(err, "not a fault").Code
	}
	permit.Finish(guard.Outcome{Status: 200})
	return ""
}

func (r *rig) want(t *testing.T, line, body string, code fault.Code) {
	t.Helper()
	if got := r.try(request(line, body)); got != code {
		t.Errorf("%s gave %q, want %q", line, got, code)
	}
}

func TestOnlyAllowOrAYesGivesAPermit(t *testing.T) {
	for choice, asked := range map[guard.Choice]fault.Code{guard.Allow: "", guard.Deny: fault.Rejected, guard.Stop: fault.Stopped, "": fault.Rejected} {
		r := newRig(t, "", choice)
		r.want(t, "GET https://read.example/", "", "")
		r.want(t, "GET https://read.example/admin/users", "", fault.Denied)
		r.want(t, "GET https://other.example/", "", asked)
		if got := r.try(guard.Action{}); got != fault.Denied || len(r.questions) != 1 {
			t.Errorf("an empty action gave %q, after %d questions", got, len(r.questions))
		}
	}
	r := newRig(t, "", guard.Allow)
	r.Approver = nil
	r.want(t, "GET https://other.example/", "", fault.Denied)
}

func TestNobodyIsAskedAboutWhatCouldNotBeDone(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	action := request("POST https://other.example/", "")
	action.Ready = func(context.Context) error { return fault.New(fault.NotConnected, "no key") }
	if got := r.try(action); got != fault.NotConnected || len(r.questions) != 0 {
		t.Errorf("got %q after %d questions", got, len(r.questions))
	}
}

func TestAWriteIsOnDiskBeforeItsPermit(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.want(t, "POST https://write.example/", "{}", "")
	if !strings.HasPrefix(r.rows[0], "committed request") {
		t.Errorf("the first row is %s", r.rows[0])
	}
	r.diskFull = true
	for range 20 { // more than there are slots, which each failure must give back
		r.want(t, "POST https://write.example/", "{}", fault.Limit)
	}
	r.want(t, "GET https://read.example/", "", "")
}

func TestTheJournalKeepsNoQueryValuesBodiesOrSecrets(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.want(t, "POST https://write.example/hunter2?to=private&private", `"private"`, "")
	r.want(t, "GET https://read.example/admin/?q=private", "", fault.Denied)
	r.Refuse("GET", "https://me:private@host/?q=private#private", errors.New("bad"))
	journal := strings.Join(r.rows, "\n")
	if strings.Contains(journal, "private") || strings.Contains(journal, "hunter2") || !strings.Contains(journal, "/[masked]?to=***") {
		t.Errorf("the journal has:\n%s", journal)
	}
}

func TestOnlyAReadableRequestThatCannotMutateGetsAWiderYes(t *testing.T) {
	for body, want := range map[string]int{`{}`: 3, "\xff\x00": 1} {
		r := newRig(t, "", guard.Deny)
		r.try(request("POST https://other.example/a", body))
		if q := r.questions[0]; len(q.Scopes) != want || q.Requests[0].BodyBinary != (want == 1) {
			t.Errorf("the body %q gave %+v", body, q)
		}
	}
	r := newRig(t, "", guard.Deny)
	r.want(t, "POST https://read.example/graphql", `{"query":"{ orders { id } }"}`, "")
	r.want(t, "POST https://read.example/graphql", `{"query":"mutation { refund }"}`, fault.Rejected)
	if scopes := r.questions[0].Scopes; len(scopes) != 1 {
		t.Errorf("a mutation offers %v", scopes)
	}
}

func TestAGrantDoesNotCoverWhatCouldNotHaveBeenGranted(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.person = func(context.Context, guard.Question) (guard.Answer, error) {
		if len(r.questions) > 1 {
			return guard.Answer{}, nil
		}
		// The rule cannot be saved in this rig, so the yes lasts for the task.
		return guard.Answer{Choice: guard.Allow, Scope: guard.Always}, nil
	}
	r.want(t, "POST https://other.example/a", "one", "")
	r.want(t, "POST https://other.example/a?any=query", "two", "")
	r.want(t, "POST https://other.example/a", "\xff", fault.Rejected)
	r.want(t, "PUT https://other.example/a", "one", fault.Rejected)
	r.want(t, "POST https://other.example/a/b", "one", fault.Rejected)
	r.want(t, "POST https://other.example:8443/a", "one", fault.Rejected)
}

func TestFiveQuestionsWaitAndOneNoSettlesItsTwins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "", guard.Deny)
		answers := make(chan guard.Answer)
		r.person = func(ctx context.Context, _ guard.Question) (guard.Answer, error) {
			select {
			case answer := <-answers:
				return answer, nil
			case <-ctx.Done():
				return guard.Answer{}, fault.Interrupted(ctx)
			}
		}
		var all sync.WaitGroup
		for range 9 {
			all.Go(func() { r.want(t, "POST https://other.example/", "same", fault.Rejected) })
		}
		synctest.Wait()
		if len(r.questions) != 5 {
			t.Errorf("%d questions wait, want 5", len(r.questions))
		}
		answers <- guard.Answer{Choice: guard.Deny}
		all.Wait()
	})
}

func TestRulesThatChangeDuringAWaitDecideAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "", guard.Deny)
		var held []*guard.Permit
		for range 16 {
			permit, _ := r.Authorize(t.Context(), request("GET https://read.example/", ""))
			held = append(held, permit)
		}
		var queued sync.WaitGroup
		queued.Go(func() { r.want(t, "GET https://read.example/", "", "") })
		queued.Go(func() { r.want(t, "POST https://write.example/", "", fault.Rejected) })
		synctest.Wait()
		r.load(t, strings.Replace(basePolicy, `, "POST https://write.example"`, "", 1))
		held[0].Finish(guard.Outcome{})
		queued.Wait()
	})
}

func TestTimeIsCountedAcrossTasksButNotBetweenThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "[limits]\ntime = \"10m\"", guard.Deny)
		time.Sleep(6 * time.Minute)
		r.Close()
		time.Sleep(time.Hour)
		r.Guard = guard.New(r.Config)
		r.want(t, "GET https://read.example/", "", "")
		time.Sleep(6 * time.Minute)
		r.want(t, "GET https://read.example/", "", fault.Limit)
	})
}

func TestRefusalsCannotFillTheJournal(t *testing.T) {
	r := newRig(t, "[limits]\nrequests = 5", guard.Deny)
	for range 3000 {
		r.try(request("GET https://read.example/admin/", ""))
		r.Refuse("GET", "nonsense", errors.New("bad"))
	}
	if len(r.rows) > 1002 || len(r.questions) != 1 { // one row is the sign of a burst
		t.Errorf("%d rows and %d questions", len(r.rows), len(r.questions))
	}
}

// However requests race, what is permitted stays within the limits and what the person added.
func TestLimitsHoldUnderRaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		requests, bytesOut, yeses := 1+random.IntN(20), 500+random.IntN(3000), random.IntN(3)
		r := newRig(t, fmt.Sprintf("[limits]\nrequests = %d\nbytes_out = \"%dB\"", requests, bytesOut), guard.Deny)
		r.person = func(context.Context, guard.Question) (guard.Answer, error) {
			if len(r.questions) <= yeses {
				return guard.Answer{Choice: guard.Allow}, nil
			}
			return guard.Answer{}, nil
		}
		var sent, sentBytes atomic.Int64
		var all sync.WaitGroup
		for range 80 {
			size := random.IntN(200)
			all.Go(func() {
				if r.try(request("POST https://write.example/", strings.Repeat("x", size))) == "" {
					sent.Add(1)
					sentBytes.Add(int64(size))
				}
			})
		}
		all.Wait()
		raised := func(rule string) int {
			return 1 + len(slices.DeleteFunc(slices.Clone(r.questions[:yeses]), func(q guard.Question) bool { return q.Rule != rule }))
		}
		if sent.Load() == 0 || int(sent.Load()) > requests*raised("limits.requests") || int(sentBytes.Load()) > bytesOut*raised("limits.bytes_out") {
			t.Fatalf("limits %d and %d B, %d yeses: %d requests and %d B were permitted", requests, bytesOut, yeses, sent.Load(), sentBytes.Load())
		}
	}
}

func TestAReplyPastBytesInEndsThatAndLaterRequests(t *testing.T) {
	r := newRig(t, "[limits]\nbytes_in = \"1KiB\"", guard.Deny)
	permit, _ := r.Authorize(t.Context(), request("GET https://read.example/", ""))
	if err := permit.Receive(t.Context(), 1024); err != nil {
		t.Errorf("within the limit: %v", err)
	}
	if err := permit.Receive(t.Context(), 1); !fault.Is(err, fault.Limit) {
		t.Errorf("past the limit: %v", err)
	}
	r.want(t, "GET https://read.example/", "", fault.Limit)
}

func TestABodyIsShownAsTextOnlyInACharsetThatSpellsASCIIAsASCII(t *testing.T) {
	for contentType, readable := range map[string]bool{
		"application/json": true, `text/plain; Charset="UTF-8"`: true, "text/csv;charset=windows-1251": true,
		"application/x-www-form-urlencoded; charset=ISO-8859-1": true, "text/plain; charset=utf-8; format=flowed": true,
		"text/plain; charset=utf-7": false, "text/plain; charset=utf7": false, "text/plain; charset=utf-7; x": false,
		"text/plain; charset=unicode-1-1-utf-7": false, "text/plain; charset=utf-8; charset=utf-7": false,
		"text/plain; charset = ibm037": false, "text/plain; charset*=utf-8''utf-7": false, "text/plain; charset=utf-32": false,
	} {
		r := newRig(t, "", guard.Deny)
		action := request("POST https://other.example/a", "+AHIAZQBmAHUAbgBk-")
		action.Request.Header.Set("Content-Type", contentType)
		r.try(action)
		if q := r.questions[0]; q.Requests[0].BodyBinary == readable || (len(q.Scopes) > 1) != readable {
			t.Errorf("%s: binary is %v, with the scopes %v", contentType, q.Requests[0].BodyBinary, q.Scopes)
		}
	}
}

func TestALimitQuestionRoundsItsSizes(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.want(t, "POST https://write.example/", strings.Repeat("x", 21<<20), fault.Limit)
	if got := r.questions[0].Summary; !strings.Contains(got, "11.0 MiB") {
		t.Errorf("the question is %q", got)
	}
}
