package clients

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/internal/say"
)

// Change is what Add or Remove did.
type Change string

// The changes.
const (
	Unchanged Change = "unchanged"
	Inserted  Change = "added"
	Updated   Change = "updated"
	Removed   Change = "removed"
	Restored  Change = "restored" // the entry that Add had replaced is back
)

// Result tells of a change.
type Result struct {
	Change Change
	Backup string // the file as it was just before, if there was one
}

// Describe words a result, given the client's status after it.
func (r Result) Describe(now Status) string {
	switch {
	case r.Change == Removed:
		return say.Text("Gatehouse is removed. Restart %s to finish.", now.Name)
	case r.Change == Restored:
		return say.Text("The entry that was there before is back. Restart %s to finish.", now.Name)
	case now.State == Disabled:
		return now.Problem
	case r.Change != Unchanged:
		return say.Text("Gatehouse is added, under the policy %s. Restart %s to use it.", now.Policy, now.Name)
	case now.Policy != "":
		return say.Text("%s has Gatehouse already, under the policy %s.", now.Name, now.Policy)
	}
	return say.Text("%s has no entry of Gatehouse's.", now.Name)
}

type noPolicyError string

func (name noPolicyError) Error() string {
	return say.Text("There is no policy named %s. Choose another.", string(name))
}

// IsBadInput reports whether an error is the fault of the client's file or of the policy's name.
func IsBadInput(err error) bool {
	return errors.As(err, new(*FileError)) || errors.As(err, new(noPolicyError))
}

var editing sync.Mutex

// Add makes a client start Gatehouse under a policy. With none, an entry keeps the one that it has.
func (s Setup) Add(c Client, policy string) (Result, error) {
	if policy != "" && !s.hasPolicy(policy) {
		return Result{}, noPolicyError(policy)
	}
	if err := home.CheckProgram(s.Program); err != nil {
		return Result{}, err
	}
	editing.Lock()
	defer editing.Unlock()
	f, err := c.read()
	if err != nil {
		return Result{}, err
	}
	if e := f.entry(); policy == "" && s.ours(e) && !s.hasPolicy(e.policy()) {
		return Result{}, noPolicyError(e.policy()) // another might allow more, so the person must choose
	}
	after, err := s.with(f, policy)
	if err != nil || after == f {
		return Result{Change: Unchanged}, err
	}
	kept, ours := s.backups(c), s.ours(f.entry())
	if err := f.writable(); err != nil {
		return Result{}, err
	}
	if err := kept.beforeAdding(f, after, ours); err != nil {
		return Result{}, err
	}
	result := Result{Change: Inserted}
	if ours {
		result.Change = Updated
	}
	if !f.missing {
		result.Backup = kept.previous()
	}
	return result, f.replace(after.data)
}

func (s Setup) hasPolicy(name string) bool {
	return name == config.DefaultWorkspace || slices.Contains(config.Workspaces(s.Home), name)
}

// with returns a file with the entry that it should have, or the same file if it has that.
func (s Setup) with(f *file, policy string) (*file, error) {
	e := f.entry()
	if !s.ours(e) {
		e = nil // another program's keys would mean nothing to ours
	}
	policy = cmp.Or(policy, e.policy())
	changes, text := s.changes(f.Client, e, policy), f.text
	switch {
	case len(changes) == 0:
		return f, nil
	case e == nil:
		text = f.format.set(text, f.at(), changes)
	default:
		for _, change := range changes {
			text = f.merge(text, change, e)
		}
	}
	return f.edited(text, func(after *file) bool { return len(s.changes(f.Client, after.entry(), policy)) == 0 })
}

// merge sets a key of the entry, and leaves the person's own keys in a table.
func (f *file) merge(text string, change field, e entry) string {
	fields, isTable := change.value.(table)
	if _, has := e[change.key].(map[string]any); !isTable || !has {
		return f.format.set(text, f.at(change.key), change.value)
	}
	for _, inner := range fields {
		text = f.format.set(text, f.at(change.key, inner.key), inner.value)
	}
	return text
}

// Remove takes Gatehouse's entry out, and puts back any that Add replaced.
func (s Setup) Remove(c Client) (Result, error) {
	editing.Lock()
	defer editing.Unlock()
	f, err := c.read()
	if err != nil || !s.ours(f.entry()) {
		return Result{Change: Unchanged}, err
	}
	kept := s.backups(c)
	r, original := kept.recall(c)
	after, untouched := original, original != nil && r.Written == hash(f.data)
	if !untouched {
		if after, err = f.without(original); err != nil {
			return Result{}, err
		}
	}
	if err := f.writable(); err != nil {
		return Result{}, err
	}
	if err := kept.keep(kept.previous(), f.data); err != nil {
		return Result{}, err
	}
	if info, statErr := os.Lstat(c.File); untouched && r.Made && statErr == nil && info.Mode().IsRegular() {
		err = os.Remove(c.File)
	} else {
		err = f.replace(after.data)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Removed, kept.previous()}
	if after.entry() != nil {
		result.Change = Restored
	}
	if err := os.Remove(kept.record()); !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	return result, nil
}

// without returns a file with its entry as it was in the original, which may be nil.
func (f *file) without(original *file) (*file, error) {
	if original != nil && original.entry() != nil {
		return f.edited(f.format.restore(f.text, original.text, f.at()), func(after *file) bool { return same(after.entry(), original.entry()) })
	}
	text := f.format.remove(f.text, f.at())
	if _, isJSON := f.format.(jsonFormat); isJSON && original != nil {
		_, had := original.parsed[f.servers]
		if left, _ := descend(text, []string{f.servers}); !had && strings.HasPrefix(text[left.StartOffset:], "{}") {
			text = f.format.remove(text, []string{f.servers})
		}
	}
	return f.edited(text, func(after *file) bool { return after.entry() == nil })
}
