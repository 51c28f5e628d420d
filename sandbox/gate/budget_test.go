package gate

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
)

func (w *world) wantFree(size int64) {
	w.t.Helper()
	bytes := w.session.budget.bytes
	if bytes.TryAcquire(size+1) || !bytes.TryAcquire(size) {
		w.t.Fatalf("the budget does not have exactly %d bytes free", size)
	}
	bytes.Release(size)
}

// occupy leaves only free bytes of the budget, as large replies would.
func (w *world) occupy(free int64) *share {
	held := new(share)
	if err := w.session.budget.take(context.Background(), held, MaxInFlight-free); err != nil {
		w.t.Fatal(err)
	}
	return held
}

func TestAReplyHoldsItsSizeUntilItIsReleased(t *testing.T) {
	for _, size := range []int64{10, 5000, 200 << 10} {
		w := newWorld(t, openPolicy)
		w.serve("a.example.com", plainHTTP, answer(make([]byte, size)))
		reply, err := w.session.Do(context.Background(), Request{Method: "POST", URL: "http://a.example.com/"}.sending("body"))
		if err != nil {
			t.Fatal(err)
		}
		w.wantFree(MaxInFlight - size)
		reply.Release()
		reply.Release()
		w.wantFree(MaxInFlight)
	}
}

func TestBodiesQueueForTheBudget(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("a.example.com", plainHTTP, answer(make([]byte, 100)))
	held := w.occupy(99)
	queues := func(request Request) {
		t.Helper()
		ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
		defer cancel()
		_, err := w.session.Do(ctx, request)
		wantFault(t, err, fault.Stopped, "cancelled")
	}
	queues(Request{Method: "POST", URL: "http://a.example.com/", Body: make([]byte, 100)})
	s.wantCount(t, 0)
	queues(get("http://a.example.com/"))

	time.AfterFunc(50*time.Millisecond, held.release)
	want(t, "the size", len(w.ok(get("http://a.example.com/")).Body), 100)
}

func TestRepliesThatGrowTogetherAllFinish(t *testing.T) {
	for _, limit := range []string{"32MiB", "1GiB"} {
		eachProtocol(t, func(t *testing.T, p protocol) {
			const replies, half = 16, 256 << 10
			w := newWorld(t, openPolicy+"[limits]\nresponse = \""+limit+"\"")
			var begun, done sync.WaitGroup
			begun.Add(replies)
			w.serve("a.example.com", p, func(rw http.ResponseWriter, r *http.Request) {
				answer(make([]byte, smallBody+1))(rw, r)
				flush(rw)
				begun.Done()
				begun.Wait()
				answer(make([]byte, 2*half-smallBody-1))(rw, r)
			})
			for range replies {
				done.Go(func() {
					reply, err := w.session.Do(context.Background(), get("https://a.example.com/"))
					if err != nil {
						t.Error(err)
						return
					}
					want(t, "the size", len(reply.Body), 2*half)
					reply.Release()
				})
			}
			done.Wait()
			w.wantFree(MaxInFlight)
		})
	}
}

func TestABodyLargerThanTheBudgetTakesAllOfIt(t *testing.T) {
	w := newWorld(t, openPolicy)
	held := w.occupy(-MaxInFlight)
	w.wantFree(0)
	held.shrink(MaxInFlight + 1)
	w.wantFree(0)
	held.release()
	w.wantFree(MaxInFlight)
}
