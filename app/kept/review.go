package kept

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

func reopen(h home.Home, task string, reviewer *guard.Guard, to string) *files.Space {
	return files.Reopen(files.Config{Dir: filepath.Join(h.Tasks(), task), Guard: reviewer, Own: Own(h)}, to)
}

// Waiting returns a task's files that have not been exported as they are now.
func Waiting(h home.Home, task string) []files.File {
	return files.Reopen(files.Config{Dir: filepath.Join(h.Tasks(), task)}, "").Unexported()
}

// Stamp changes when a task's files do, or one is exported. Unlike Waiting, it reads none of them.
func Stamp(h home.Home, task string) (stamp int64) {
	_ = filepath.WalkDir(filepath.Join(h.Tasks(), task), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read is not listed either
		}
		if info, err := entry.Info(); err == nil {
			stamp = 31*stamp + info.ModTime().UnixNano() + info.Size()
		}
		return nil
	})
	return stamp
}

// Folder is one task's files, for a person who looks at them one by one.
type Folder struct {
	Home    home.Home
	DB      *sql.DB
	Task    string
	Journal *journal.Journal
	Rules   func() *policies.Rules
	// Changed is called when a file no longer waits.
	Changed func()
}

// Review is what the person is shown of a file.
type Review struct {
	guard.ShownFile
	// Text is the beginning of a new file, or the diff against the one that it would replace.
	Text string
}

func (f Folder) space() *files.Space {
	return reopen(f.Home, f.Task, guard.New(guard.Config{Rules: f.Rules}), "")
}

// Waiting returns the files that have not been exported as they are now.
func (f Folder) Waiting() []files.File { return Waiting(f.Home, f.Task) }

// Review shows what exporting a file would do.
func (f Folder) Review(ctx context.Context, path string) (Review, error) {
	file, text, err := f.space().Review(ctx, path)
	return Review{file, text}, err
}

// Discard deletes a file, and records that.
func (f Folder) Discard(path string) error {
	if err := f.space().Discard(path); err != nil {
		return err
	}
	defer f.Changed()
	f.Journal.Note("discard", map[string]string{"of_task": f.Task, "path": path})
	return nil
}

// Export copies out a file that the person has seen, unless it or its place has changed since.
func (f Folder) Export(ctx context.Context, seen Review) error {
	defer f.Changed()
	_, err := Export(ctx, f.Home, f.DB, Request{Task: f.Task, Paths: []string{seen.Path}, Approver: reviewed(seen), Rules: f.Rules()})
	if fault.Is(err, fault.Rejected) {
		return errors.New(say.Text("The file, or the one that it would replace, has changed since it was shown. Look at it again."))
	}
	return err
}

// reviewed says yes to exactly what the person has seen.
type reviewed Review

func (r reviewed) Ask(_ context.Context, q guard.Question) (guard.Answer, error) {
	if q.Kind == guard.KindExport && slices.Equal(q.Files, []guard.ShownFile{r.ShownFile}) {
		return guard.Answer{Choice: guard.Allow, Scope: guard.Once}, nil
	}
	return guard.Answer{Choice: guard.Deny}, nil
}
