// Package journal is the append-only record of what tasks asked and did. Rows
// are hash-chained within a task, and so are the seals of finished tasks.
package journal

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// The types of row that the journal writes by itself.
const (
	TypeTaskStart = "task_start"
	TypeTaskEnd   = "task_end"
	TypeGap       = "gap"  // stands for rows that could not be kept
	TypeLate      = "late" // holds a row that came after its task's end
)

// The reasons for which a row is refused, besides the disk's.
var (
	ErrClosed = errors.New("the journal is closed")
	ErrEnded  = errors.New("the task has ended")
)

// Journal writes rows in batches. It is safe for concurrent use, and beside
// another process's Journal.
type Journal struct {
	db      *sql.DB
	pending chan struct{} // there is something to write soon
	urgent  chan struct{} // someone is waiting
	stopped chan struct{}
	written atomic.Pointer[func()]

	mu      sync.Mutex
	room    sync.Cond
	queue   []entry
	size    int           // bytes queued or being written
	lost    map[int64]int // rows dropped, by task
	failure error         // of the last batch
	closed  bool
}

// New starts a writer on a database from store.Open.
func New(db *sql.DB) *Journal {
	j := &Journal{
		db:      db,
		pending: make(chan struct{}, 1),
		urgent:  make(chan struct{}, 1),
		stopped: make(chan struct{}),
		lost:    map[int64]int{},
	}
	j.room.L = &j.mu
	go j.run()
	return j
}

// AfterWrite has written called whenever readers can see new rows. It must not block.
func (j *Journal) AfterWrite(written func()) { j.written.Store(&written) }

// Flush returns once readers can see each row added so far.
func (j *Journal) Flush() error { return j.await(entry{kind: flush}) }

// Close writes what is left and ends the writer. The database stays open.
func (j *Journal) Close() error {
	j.mu.Lock()
	j.closed = true
	j.room.Broadcast()
	j.mu.Unlock()
	signal(j.urgent)
	<-j.stopped
	return j.failure
}

// Note adds a row that belongs to no task, without waiting for the disk.
func (j *Journal) Note(rowType string, fields any) { j.append(notes, rowType, fields) }

// CommitNote is Note for a row that must be on disk before its action; see Task.Commit.
func (j *Journal) CommitNote(rowType string, fields any) error {
	return j.commit(notes, rowType, fields)
}

// TaskInfo is what a task's first row says.
type TaskInfo struct {
	Workspace  string `json:"workspace"`
	Client     string `json:"client"`
	Version    string `json:"version"`
	PolicyHash string `json:"policy_hash"`
	TeamHash   string `json:"team_hash,omitempty"`
	TeamSerial int64  `json:"team_serial,omitempty"`
}

// Task writes one task's rows.
type Task struct {
	journal *Journal
	number  int64
	info    TaskInfo
}

// Begin opens a task. Its first row is written, though not synced, before it
// returns, so that a crash cannot hand its id to another.
func (j *Journal) Begin(info TaskInfo) (*Task, error) {
	task := &Task{journal: j, info: info}
	first := entry{kind: begin, opens: task, rowType: TypeTaskStart, fields: encodeOrExplain(info)}
	if err := j.await(first); err != nil {
		return nil, err
	}
	return task, nil
}

// ID is the task's name: "t1", "t2" and so on.
func (t *Task) ID() string { return taskID(t.number) }

// Append adds a row without waiting for the disk, unless the writer is far
// behind. The fields are a struct or a map.
func (t *Task) Append(rowType string, fields any) { t.journal.append(t.number, rowType, fields) }

// Commit returns once the row, and each row before it, is on disk. If it
// fails, the row is not written later.
func (t *Task) Commit(rowType string, fields any) error {
	return t.journal.commit(t.number, rowType, fields)
}

// End writes the task's last row, with the outcome beside the fields, and its
// seal. If it fails, both are written once the disk allows. Ending a task again
// does nothing.
func (t *Task) End(outcome string, fields any) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(encodeOrExplain(fields)), &object); err != nil {
		return err
	}
	quoted, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	object["outcome"] = quoted
	return t.journal.await(entry{
		kind: end, task: t.number, rowType: TypeTaskEnd, fields: encodeOrExplain(object), outcome: outcome,
	})
}

func (j *Journal) append(task int64, rowType string, fields any) {
	j.offer(entry{task: task, time: now(), rowType: rowType, fields: encodeOrExplain(fields)})
}

func (j *Journal) commit(task int64, rowType string, fields any) error {
	object, err := encode(fields)
	if err != nil {
		return fmt.Errorf("write a %s row to the journal: %w", rowType, err)
	}
	return j.await(entry{kind: commit, task: task, rowType: rowType, fields: object})
}

func now() int64 { return time.Now().UnixMicro() }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// encode returns fields as a JSON object, in which a URL's & stays readable.
func encode(fields any) (string, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return "", err
	}
	switch text := string(bytes.TrimSpace(buffer.Bytes())); {
	case text == "null":
		return "{}", nil
	case text[0] == '{':
		return text, nil
	}
	return "", fmt.Errorf("a %T is not a JSON object", fields)
}

// encodeOrExplain keeps the row, if not its fields, for callers that take no error.
func encodeOrExplain(fields any) string {
	object, err := encode(fields)
	if err != nil {
		return encodeOrExplain(map[string]string{"unrecorded": err.Error()})
	}
	return object
}
