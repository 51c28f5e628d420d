// Package filestest gives tests a task's files behind a real guard.
package filestest

import (
	"context"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

// Secret is masked in all that the guard shows and records.
const Secret = "hunter2"

// Task is a Space with a scripted person and a journal in memory.
type Task struct {
	*files.Space
	Guard *guard.Guard
	// Person answers the questions. If it is nil, they are refused.
	Person func(context.Context, guard.Question) guard.Choice

	t     testing.TB
	rules atomic.Pointer[policies.Rules]

	mu        sync.Mutex
	rows      []map[string]any
	questions []guard.Question
}

// New returns a task under that policy, to which the version line is added.
func New(t testing.TB, policy string) *Task { return NewWith(t, policy, files.Config{}) }

// NewWith is New with a Folder or Own.
func NewWith(t testing.TB, policy string, config files.Config) *Task {
	task := &Task{t: t}
	task.SetPolicy(policy)
	config.Dir, config.Guard = filepath.Join(t.TempDir(), "t1"), guard.New(guard.Config{
		Rules: task.rules.Load, Recorder: task, Approver: task,
		Mask: func(text string) string { return strings.ReplaceAll(text, Secret, "[secret]") },
	})
	task.Space, task.Guard = files.Open(config), config.Guard
	return task
}

// SetPolicy puts another policy in force.
func (task *Task) SetPolicy(text string) {
	policy, err := policies.ParsePolicy("test.toml", []byte("version = 1\n"+text))
	if err != nil {
		task.t.Fatal(err)
	}
	task.rules.Store(policies.NewRules(policy, nil))
}

// Join puts the policy under a team's, to which the version and a serial are added.
func (task *Task) Join(text string) {
	team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\n"+text))
	if err != nil {
		task.t.Fatal(err)
	}
	task.rules.Store(task.rules.Load().Under(team))
}

// Ask implements guard.Approver.
func (task *Task) Ask(ctx context.Context, question guard.Question) (guard.Answer, error) {
	task.mu.Lock()
	task.questions = append(task.questions, question)
	task.mu.Unlock()
	if task.Person == nil {
		return guard.Answer{}, nil
	}
	return guard.Answer{Choice: task.Person(ctx, question)}, nil
}

// Append implements guard.Recorder.
func (task *Task) Append(rowType string, fields any) {
	if err := task.Commit(rowType, fields); err != nil {
		task.t.Error(err)
	}
}

// Commit implements guard.Recorder.
func (task *Task) Commit(rowType string, fields any) error {
	row := map[string]any{"type": rowType}
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	task.mu.Lock()
	defer task.mu.Unlock()
	task.rows = append(task.rows, row)
	return json.Unmarshal(data, &row)
}

// Rows returns the journal's rows of one type.
func (task *Task) Rows(rowType string) []map[string]any {
	task.mu.Lock()
	defer task.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(task.rows), func(row map[string]any) bool { return row["type"] != rowType })
}

// Questions returns what the person was asked.
func (task *Task) Questions() []guard.Question {
	task.mu.Lock()
	defer task.mu.Unlock()
	return slices.Clone(task.questions)
}

// Save downloads content under a name.
func (task *Task) Save(name, content string) (files.File, error) {
	download, err := task.Expect(name, "https://shop.example/get?key=1")
	if err != nil {
		return files.File{}, err
	}
	if _, err := download.Write([]byte(content)); err != nil {
		return files.File{}, err
	}
	return download.Finish(task.t.Context())
}

// OnDisk returns all that is below dir but folders, whether or not the agent can see it.
func OnDisk(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // what has gone is not there
		if err == nil && !entry.IsDir() {
			paths = append(paths, filepath.ToSlash(path[len(dir)+1:]))
		}
		return nil
	})
	return paths
}
