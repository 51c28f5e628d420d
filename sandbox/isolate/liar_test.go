package isolate

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

// The test binary plays these workers when it is started under their names.
var fakeWorkers = map[string]func(){
	"liar":  liar,
	"newer": func() { greetWith(wire.KindHello, &wire.Hello{Version: wire.Version + 1}) },
	"loose": func() {
		greetWith(wire.KindHello, &wire.Hello{Version: wire.Version, Problem: "no seccomp", NoSeccomp: true})
	},
	"stranger": func() { greetWith(wire.KindDone, &wire.Data{Bytes: []byte("1")}) },
}

func greetWith(kind wire.Kind, m wire.Message) {
	_ = wire.Encode(kind, 0, m).Send(os.Stdout)
	time.Sleep(time.Minute)
}

// liar writes each script's code to its pipe as it is, or spins if that is "spin". So too a job's input.
func liar() {
	_ = wire.Encode(wire.KindHello, 0, &wire.Hello{Version: wire.Version, AddressSpace: 1 << 46}).Send(os.Stdout)
	in := bufio.NewReader(os.Stdin)
	for {
		frame, err := wire.Read(in, math.MaxUint32)
		if err != nil {
			return
		}
		if work := new(wire.Work); frame.Kind == wire.KindWork && frame.Decode(work) == nil {
			_, _ = os.Stdout.Write(work.Data)
		}
		var job wire.Job
		if frame.Kind < wire.KindAnswer && frame.Decode(&job) == nil {
			for job.Code == "spin" {
				_ = time.Now()
			}
			_, _ = os.Stdout.WriteString(job.Code + job.Name) // a name has no size limit
		}
	}
}

func fakeGroup(t *testing.T, name string) *Group {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), name)
	if err := os.Symlink(self, link); err != nil {
		t.Skip(err)
	}
	return groupOf(t, link)
}

func frame(kind wire.Kind, id int, m wire.Message) string {
	var b bytes.Buffer
	_ = wire.Encode(kind, uint32(id), m).Send(&b)
	return b.String()
}

func data(kind wire.Kind, text string) string { return frame(kind, 1, &wire.Data{Bytes: []byte(text)}) }

// fetches are n open calls, each with a body of this size.
func fetches(n, size int) (frames string) {
	for id := range n {
		frames += frame(wire.KindFetch, id, &wire.Request{URL: "/", Body: make([]byte, size)})
	}
	return frames
}

// silent counts the calls that reach it, and answers none.
type silent struct{ calls atomic.Int64 }

func (s *silent) wait(ctx context.Context) error {
	s.calls.Add(1)
	<-ctx.Done()
	return ctx.Err()
}

func (s *silent) Fetch(ctx context.Context, _ Request) (*Reply, error) { return nil, s.wait(ctx) }
func (s *silent) Skill(ctx context.Context, _ string) (Script, error)  { return Script{}, s.wait(ctx) }

func (s *silent) File(ctx context.Context, op string, head json.RawMessage, _ []byte) (json.RawMessage, []byte, error) {
	_, err := s.Tool(ctx, op, head)
	return nil, nil, err
}

func (s *silent) Tool(ctx context.Context, _ string, _ json.RawMessage) (json.RawMessage, error) {
	return nil, s.wait(ctx)
}

func tool(name, args string) string {
	return frame(wire.KindTool, 99, &wire.Tool{Name: name, Args: []byte(args)})
}

func file(head string, size int) string {
	return frame(wire.KindFile, 99, &wire.Parcel{Name: "write", Head: head, Data: make([]byte, size)})
}

func TestLyingWorker(t *testing.T) {
	g := fakeGroup(t, "liar")
	const ended, body = "script_error: the script's process was ended: malformed message", 1 << 20
	long := func(n int) string { return strings.Repeat("1", n) }
	for _, c := range []struct {
		name, frames, want string
		calls              int64
	}{
		{"all the calls allowed", fetches(wire.MaxCalls, 0), `1`, wire.MaxCalls},
		{"one call more", fetches(wire.MaxCalls+1, 0), ended + ": more calls...", wire.MaxCalls},
		{"one id twice", fetches(1, 0) + fetches(1, 0), ended + ": more calls...", 1},
		{"the largest body", fetches(1, body), `1`, 1},
		{"a byte more", fetches(1, body+1), ended + ": an oversized request", 0},
		{"too many bytes open", fetches(2, body), ended + ": more calls...", 1},
		{"a long URL", frame(wire.KindFetch, 1, &wire.Request{URL: long(wire.MaxHead)}), ended + ": an oversized request", 0},
		{"all the headers allowed", frame(wire.KindFetch, 1, &wire.Request{Header: make([][2]string, wire.MaxHeaders)}), `1`, 1},
		{"one header more", frame(wire.KindFetch, 1, &wire.Request{Header: make([][2]string, wire.MaxHeaders+1)}), ended + " of kind...", 0},
		{"the longest name", data(wire.KindSkill, long(wire.MaxName)), `1`, 1},
		{"a longer name", data(wire.KindSkill, long(wire.MaxName+1)), ended + ": an overlong name", 0},
		{"a tool", tool("a", "{}"), `1`, 1},
		{"a tool past the calls allowed", fetches(wire.MaxCalls, 0) + tool("a", "{}"), ended + ": more calls...", wire.MaxCalls},
		{"a tool with a long name", tool(long(wire.MaxName+1), "{}"), ended + ": a tool call...", 0},
		{"oversized arguments", tool("a", `{"a":`+long(body)+"}"), ended + ": a tool call...", 0},
		{"broken arguments", tool("a", "{"), ended + ": a tool call...", 0},
		{"arguments that are no object", tool("a", "1"), ended + ": a tool call...", 0},
		{"a large file beside a call", fetches(1, 0) + file("{}", 3*body), ended + ": more calls...", 1},
		{"a file with a broken head", file("{", 0), ended + ": data that is...", 0},
		{"a file with a long head", file(long(wire.MaxHead+1), 0), ended + ": data that is...", 0},
		{"a 4 GiB frame", string(binary.LittleEndian.AppendUint32(nil, math.MaxUint32)) + "\x03\x00\x00\x00\x00", ended + ": 4294967295 bytes...", 0},
		{"the core's own kind", frame(wire.KindAnswer, 1, wire.Empty{}), ended + ": an unknown kind", 0},
		{"aborting no call", frame(wire.KindAbort, 9, wire.Empty{}), `1`, 0},
		{"a result that is not JSON", data(wire.KindDone, `1,"ok":true`), ended + ": a result...", 0},
		{"a result that is not UTF-8", data(wire.KindDone, "\"\xff\""), ended + ": a result...", 0},
		{"an oversized result", data(wire.KindDone, long(wire.MaxResult+1)), ended + ": a result...", 0},
		{"all the lines allowed", strings.Repeat(data(wire.KindLog, ""), wire.MaxLogLines), `1`, 0},
		{"one line more", strings.Repeat(data(wire.KindLog, ""), wire.MaxLogLines+1), ended + ": too much log", 0},
		{"an oversized line", data(wire.KindLog, long(wire.MaxLogBytes+1)), ended + ": too much log", 0},
		{"a refusal that nobody gave", frame(wire.KindFail, 0, &wire.Failure{Code: "rejected", Message: "no"}), "script_error: no", 0},
	} {
		host := new(silent)
		if !strings.Contains(c.name, "nobody") {
			c.frames += data(wire.KindDone, "1")
		}
		result, err := g.Run(t.Context(), Script{Name: c.frames}, roomy, host)
		expect(t, c.name, result, err, c.want)
		if host.calls.Load() != c.calls {
			t.Errorf("%s: %d calls reached the host, want %d", c.name, host.calls.Load(), c.calls)
		}
	}

	claim := frame(wire.KindFail, 0, &wire.Failure{Code: "limit", Key: "limits.memory", TellsOfWrite: true})
	if _, err := g.Run(t.Context(), Script{Name: claim}, roomy, new(silent)); *fault.From(err, "") != (fault.Error{Code: fault.Limit, Key: "limits.memory"}) {
		t.Errorf("a warning that nobody gave became %#v", err)
	}

	overlong := frame(wire.KindFail, 0, &wire.Failure{Message: long(wire.MaxFailure + 1)})
	expect(t, "an overlong error", Result{}, g.Check(t.Context(), Script{Code: overlong}, roomy), ended+": an overlong error")
	expect(t, "a call from a check", Result{}, g.Check(t.Context(), Script{Code: fetches(1, 0)}, roomy), ended+": a call, where none...")
}

func TestWorkerThatIgnoresItsTimeIsKilled(t *testing.T) {
	t.Parallel()
	short := roomy
	short.Time = 10 * time.Millisecond
	result, err := fakeGroup(t, "liar").Run(t.Context(), Script{Code: "spin"}, short, new(echo))
	expect(t, "spin", result, err, "limit: the script ran for more than 10ms...")
}

func TestWorkerThatGreetsWronglyGetsNoScript(t *testing.T) {
	for name, want := range map[string]string{"newer": "restart Gatehouse", "loose": "no seccomp", "stranger": "reinstall Gatehouse"} {
		result, err := fakeGroup(t, name).Run(t.Context(), Script{Code: "return 1"}, roomy, new(echo))
		expect(t, name, result, err, "script_error: could not start..."+want)
		if errors.As(err, new(NoSeccompError)) != (name == "loose") {
			t.Errorf("%s: the error is a %T", name, err)
		}
	}
}
