package isolate

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"

	"gatehouse/sandbox/documents"
	"gatehouse/sandbox/isolate/wire"
)

var emptyZip = []byte("PK\x05\x06" + strings.Repeat("\x00", 18))

// jobHost answers a tool with a job, but not before every script's slot is taken.
type jobHost struct {
	echo
	group   *Group
	running sync.WaitGroup
}

func (h *jobHost) Tool(ctx context.Context, _ string, _ json.RawMessage) (json.RawMessage, error) {
	h.running.Done()
	h.running.Wait()
	head, _, err := h.group.Job(ctx, documents.UnzipJob, nil, emptyZip, roomy)
	return head, err
}

func TestScriptsInEverySlotCanStillCauseJobs(t *testing.T) {
	t.Parallel()
	host := &jobHost{group: newGroup(t)}
	host.running.Add(maxRuns)
	var scripts sync.WaitGroup
	for range maxRuns {
		scripts.Go(func() {
			result, err := host.group.Run(t.Context(), Script{Code: `return api.tool("job")`}, roomy, host)
			expect(t, "a job from a script", result, err, "[]")
		})
	}
	scripts.Wait()
}

func TestAJobFailsAlone(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	for _, c := range []struct {
		kind   string
		limits Limits
		want   string
	}{
		{"other", roomy, `invalid: there is no job of the kind "other"`},
		{documents.UnzipJob, Limits{Memory: roomy.Memory}, "limit: the work took more than 0s..."},
		{documents.UnzipJob, Limits{Time: roomy.Time}, "limit: the work needed more than 0 bytes..."},
		{documents.UnzipJob, roomy, "[]"},
	} {
		head, _, err := g.Job(t.Context(), c.kind, nil, emptyZip, c.limits)
		expect(t, c.kind, Result{Value: head}, err, c.want)
	}
}

func TestAJobIsHeldToItsMemory(t *testing.T) {
	t.Parallel()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	// It claims a size that Unzip accepts, and makes room for before it reads.
	content, err := w.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: MaxFile, CompressedSize64: 1 << 20})
	if err == nil {
		_, err = content.Write(make([]byte, 1<<20))
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	g, small := newGroup(t), Limits{Time: roomy.Time, Memory: 16 << 20}
	if runtime.GOOS == "linux" { // elsewhere the watchdog may not look in time
		_, _, err = g.Job(t.Context(), documents.UnzipJob, nil, archive.Bytes(), small)
		expect(t, "too much", Result{}, err, "limit: the work needed more than 16MiB...")
	}
	head, _, err := g.Job(t.Context(), documents.UnzipJob, nil, emptyZip, small)
	expect(t, "the next job", Result{Value: head}, err, "[]")
}

func TestLyingWorkerInAJob(t *testing.T) {
	t.Parallel()
	g := fakeGroup(t, "liar")
	const ended = "invalid: the process that did the work was ended..."
	for frames, want := range map[string]string{
		frame(wire.KindOutput, 0, &wire.Parcel{Head: "1"}):                    "1",
		frame(wire.KindOutput, 0, &wire.Parcel{Head: "{"}):                    ended + "no JSON head",
		frame(wire.KindFail, 0, &wire.Failure{Code: "denied", Message: "no"}): "invalid: no",
		fetches(1, 0): ended + "nor its failure",
	} {
		head, _, err := g.Job(t.Context(), "", nil, []byte(frames), roomy)
		expect(t, want, Result{Value: head}, err, want)
	}
}
