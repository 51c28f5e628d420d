// Package files holds a task's files: it shows the person's input folder, admits
// downloads, keeps the agent's output, makes the copies for an upload, and exports.
//
// The agent names a file by a path that begins with its area: in/, out/ or
// downloads/. Each area is an os.Root of its own. What has not passed
// yet, and the copies for uploads, lie in a staging folder that is in no area.
//
// Errors carry a *fault.Error for the agent, and name no real path of the task.
package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// inDir is the area that shows the person's folder.
const inDir = "in"

// The folders inside a task's own.
const (
	backupsDir   = "backups"
	downloadsDir = "downloads"
	outDir       = "out"
	stagingDir   = "staging"
)

// Config connects a Space to its task.
type Config struct {
	// Dir is the task's folder. It is made when it is first needed.
	Dir   string
	Guard *guard.Guard
	// Folder, if set, stands in place of the policy's files.input.
	Folder string
	// Own is Gatehouse's own folders and files, which are never read or written.
	Own []string
}

// Space is one task's files. It is safe for concurrent use.
type Space struct {
	dir    string
	guard  *guard.Guard
	folder string
	own    []string
	// reopened is set for the person's review after the task, which may name exportTo.
	reopened bool
	exportTo string
	// areas gives the real folders of out/ and downloads/.
	areas       map[string]string
	scanTurn    chan struct{} // a scanner can take a gigabyte, so one runs at a time
	scanTimeout time.Duration
	writeTurn   chan struct{}
	entries     int // the files and folders in out/, under writeTurn

	marks       savedMarks
	folderNoted sync.Once
	noting      sync.Mutex

	mu        sync.Mutex
	closed    bool
	downloads int
	staged    map[string]int64 // the size of each copy for an upload
}

// File is one of a task's files.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"`
}

var errEnded = fault.New(fault.Stopped, "the task has ended")

// Open returns the files of a task that begins now.
func Open(config Config) *Space {
	s := newSpace(config)
	if s.closed {
		return s
	}
	// IDs start again once the journal is deleted, and an earlier task's files are not this one's.
	_ = os.Remove(filepath.Join(s.dir, notesFile))
	for area, folder := range s.areas {
		if aside := folder + "-" + rand.Text()[:8]; exists(folder) && os.Rename(folder, aside) != nil {
			s.areas[area] = aside
		}
	}
	return s
}

func newSpace(config Config) *Space {
	s := &Space{
		guard: config.Guard, folder: config.Folder, own: config.Own, staged: map[string]int64{},
		scanTurn: make(chan struct{}, 1), scanTimeout: ScanTimeout, writeTurn: make(chan struct{}, 1),
	}
	dir, err := filepath.Abs(config.Dir)
	if s.closed = config.Dir == "" || err != nil; !s.closed {
		s.dir, s.areas = dir, map[string]string{downloadsDir: filepath.Join(dir, downloadsDir), outDir: filepath.Join(dir, outDir)}
	}
	return s
}

// Close deletes what is staged, and returns the paths of the files that are kept.
func (s *Space) Close() (kept []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	for _, size := range s.staged {
		s.guard.Unstore(size)
	}
	clear(s.staged)
	s.marks.forget()
	for _, file := range s.kept() {
		kept = append(kept, file.Path)
	}
	tidy(s.dir)
	now := time.Now()
	_ = os.Chtimes(s.dir, now, now) // its age counts from here; the folder may not exist
	return kept
}

// Dir returns the task's folder, where the person finds the files that are kept.
func (s *Space) Dir() string { return s.dir }

// Private makes a folder that the agent cannot see, and that goes with the task.
func (s *Space) Private() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return "", errEnded
	}
	staging := filepath.Join(s.dir, stagingDir)
	if err := os.MkdirAll(staging, 0o700); err != nil {
		return "", diskFault(err)
	}
	dir, err := os.MkdirTemp(staging, "")
	return dir, diskFault(err)
}

func (s *Space) policy() *policies.Policy { return s.guard.Rules().Policy }

// diskFault words a failure of the disk for the agent. It passes on nil, and a fault.
func diskFault(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	return fault.New(fault.Limit, "the task's files could not be read or written (%v). Ask the person to check the disk and its free space", cause(err))
}

// cause leaves the real paths out of an error.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
