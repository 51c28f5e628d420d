package task

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
)

// A connection keeps its lock while its hold is written, and RefuseIf waits for that under the manager's.
func TestAStopCutsOffAndIsOnDiskBeforeItWaitsForAnything(t *testing.T) {
	h := home.Home{Data: t.TempDir()}
	db, err := store.Open(h.Database())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	m := NewManager(Shared{Home: h, Journal: journal.New(db), Changed: func() {}})
	defer m.Journal.Close()
	c := &Connection{manager: m}
	slow := &task{id: "t1", connection: c, over: make(chan struct{})}
	slow.ctx, slow.cancel = context.WithCancelCause(context.Background())
	m.live.Store(slow, nil)

	m.mu.Lock()
	defer m.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	stopped := make(chan []string)
	go func() {
		ended, _ := m.StopEverything() // the marker is looked for below
		stopped <- ended
	}()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(time.Millisecond) {
		if _, err := os.Stat(h.StopMarker()); err == nil && slow.ctx.Err() != nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the task's context says %v, and the marker %v", slow.ctx.Err(), err)
		}
	}
	select {
	case <-stopped:
		t.Fatal("the stop returned before its task was over")
	default:
	}
	close(slow.over)
	if ended := <-stopped; !slices.Equal(ended, []string{"t1"}) {
		t.Errorf("it ended %v", ended)
	}
}
