package journal

import (
	"fmt"
	"time"
)

const (
	batchDelay = 40 * time.Millisecond
	retryDelay = time.Second
	// At maxQueued bytes Append waits for the writer or, while the disk
	// refuses, drops its row.
	maxQueued     = 8 << 20
	entryOverhead = 128
)

type kind int

const (
	batched kind = iota
	gap
	begin
	commit
	end
	flush
)

// entry is a row on its way to the disk.
type entry struct {
	kind    kind
	task    int64
	time    int64
	rowType string
	fields  string

	opens   *Task      // begin
	outcome string     // end
	lost    int        // gap
	refusal error      // why this entry alone was not written
	done    chan error // nil if no one waits
}

func (e *entry) size() int { return entryOverhead + len(e.fields) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// offer queues a row that no one waits for.
func (j *Journal) offer(e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.size >= maxQueued && j.failure == nil && !j.closed {
		signal(j.urgent)
		j.room.Wait()
	}
	switch {
	case j.closed:
	case j.size >= maxQueued:
		j.lost[e.task]++
	default:
		j.push(e)
	}
}

// await queues an entry and returns the fate of its batch.
func (j *Journal) await(e entry) error {
	e.time, e.done = now(), make(chan error, 1)
	j.mu.Lock()
	if j.closed {
		j.mu.Unlock()
		return ErrClosed
	}
	j.push(e)
	j.mu.Unlock()
	signal(j.urgent)
	return <-e.done
}

func (j *Journal) push(e entry) {
	if len(j.queue) == 0 {
		signal(j.pending)
	}
	j.queue = append(j.withGap(j.queue, e.task), e)
	j.size += e.size()
}

// withGap appends to queue an account of a task's dropped rows, if it has any.
// It must go ahead of any later row of that task.
func (j *Journal) withGap(queue []entry, task int64) []entry {
	lost := j.lost[task]
	if lost == 0 {
		return queue
	}
	delete(j.lost, task)
	e := entry{kind: gap, task: task, time: now(), lost: lost, rowType: TypeGap, fields: fmt.Sprintf(`{"lost_rows":%d}`, lost)}
	j.size += e.size()
	return append(queue, e)
}

// run is the writer. It holds no timer while there is nothing to write.
func (j *Journal) run() {
	defer close(j.stopped)
	delay := batchDelay
	for {
		select {
		case <-j.urgent:
		case <-j.pending:
			select {
			case <-j.urgent:
			case <-time.After(delay):
			}
		}
		batch, last := j.take()
		err := write(j.db, batch)
		delay = batchDelay
		if err != nil {
			delay = retryDelay
			err = fmt.Errorf("write the journal: %w; check that the disk has room", err)
		}
		j.settle(batch, err)
		if written := j.written.Load(); written != nil && err == nil {
			(*written)()
		}
		if last {
			return
		}
	}
}

func (j *Journal) take() (batch []entry, last bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for task := range j.lost {
		j.queue = j.withGap(j.queue, task)
	}
	batch, j.queue = j.queue, nil
	return batch, j.closed
}

// settle answers those who wait, and puts back what a failed batch may still
// write. A commit is never among it: its caller is told no, and sends nothing.
func (j *Journal) settle(batch []entry, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var kept []entry
	for _, e := range batch {
		if e.done != nil && err != nil {
			e.done <- err
		} else if e.done != nil {
			e.done <- e.refusal
		}
		if err != nil && (e.kind == batched || e.kind == end) {
			if e.kind == end {
				kept = j.withGap(kept, e.task)
			}
			e.done = nil
			kept = append(kept, e)
			continue
		}
		if err != nil && e.kind == gap {
			j.lost[e.task] += e.lost // so that retries make one gap, not one each
		}
		j.size -= e.size()
	}
	if len(kept) > 0 {
		j.queue = append(kept, j.queue...)
	}
	if len(kept) > 0 || len(j.lost) > 0 {
		signal(j.pending)
	}
	j.failure = err
	j.room.Broadcast()
}
