package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

const ruleSize = "downloads.max_size"

// Refusal is the error of a download that a rule turned away.
type Refusal struct {
	Rule  string
	Fault *fault.Error
}

func (r *Refusal) Error() string { return r.Fault.Error() }
func (r *Refusal) Unwrap() error { return r.Fault }

func refuse(rule string, code fault.Code, format string, args ...any) error {
	return &Refusal{rule, fault.New(code, "the download was refused by %s: %s", rule, fmt.Sprintf(format, args...))}
}

// Download is a file on its way in, which the agent cannot see yet. Its bytes
// come by Write, or whole by Adopt. Once it has begun, it must end in Finish or
// Abandon, which put it in the journal. It is for one goroutine at a time, but
// for Name, Limit, DiskLimit and CheckSize.
type Download struct {
	space *Space
	name  string
	// folder is where it goes within downloads/, or "".
	folder string
	row    downloadRow

	begun   bool
	adopted bool     // from the browser
	charged int64    // to limits.disk
	dir     string   // its private folder, once it has one
	file    *os.File // while it is written
}

// downloadRow is the journal's row of type "download".
type downloadRow struct {
	Name     string `json:"name"`
	URL      string `json:"url,omitempty"`
	Path     string `json:"path,omitempty"`
	Size     int64  `json:"size"`
	SHA256   string `json:"sha256,omitempty"`
	Decision string `json:"decision"`
	Rule     string `json:"rule,omitempty"`

	Refused fault.Code `json:"refused,omitempty"`
	Reason  string     `json:"reason,omitempty"`
	Scan    string     `json:"scan,omitempty"` // what a scan that refused it printed
}

// Expect announces a download from url. If the name alone rules it out, it is
// abandoned already, and is returned with the refusal for the sake of its Name.
func (s *Space) Expect(name, url string) (*Download, error) {
	if scheme, _, _ := strings.Cut(url, ":"); strings.EqualFold(scheme, "data") {
		url = "data:" // the rest is the content
	}
	// Dropping invisible characters can put a secret together, so it is masked on both sides.
	name = safeName(s.guard.Mask(safeName(s.guard.Mask(name))))
	d := &Download{space: s, name: name, row: downloadRow{Name: name, URL: s.guard.RecordedURL(url)}}
	_, err := namedType(name, s.policy().Downloads.Types)
	if err != nil {
		err = s.whoseTypes(name, err)
		d.Abandon(err)
	}
	return d, err
}

// Admit checks bytes as a download, and keeps them as downloads/FOLDER/NAME. Both
// may be untrusted paths, as an archive's are: each of their parts is made safe.
// A *Refusal is about this file alone.
func (s *Space) Admit(ctx context.Context, folder, name string, data []byte) (File, error) {
	parts := strings.FieldsFunc(folder+"/"+name, func(r rune) bool { return r == '/' || r == '\\' })
	d, err := s.Expect(name, "")
	if err != nil {
		return File{}, err
	}
	for _, part := range parts[:max(0, len(parts)-1)] {
		if strings.Trim(part, ".") != "" && strings.Count(d.folder, "/") < maxDepth && len(d.folder) < maxPath/2 {
			d.folder = path.Join(d.folder, safeName(s.guard.Mask(safeName(s.guard.Mask(part)))))
		}
	}
	if err = d.Grow(ctx, int64(len(data))); err == nil {
		_, err = d.Write(data)
	}
	if err != nil {
		d.Abandon(err)
		return File{}, err
	}
	return d.Finish(ctx)
}

// Name returns the safe form of the name that was asked for.
func (d *Download) Name() string { return d.name }

// Begun reports whether any of it has been announced or has come.
func (d *Download) Begun() bool { return d.begun }

// Limit returns downloads.max_size.
func (d *Download) Limit() int64 { return int64(d.space.policy().Downloads.MaxSize) }

// CheckSize refuses a size past Limit.
func (d *Download) CheckSize(size int64) error {
	rules := d.space.guard.Rules()
	limit := rules.Policy.Downloads.MaxSize
	switch {
	case size <= int64(limit):
		return nil
	case slices.Contains(rules.TeamsFigures(), ruleSize):
		return refuse(policies.TeamPrefix+ruleSize, fault.Limit, "it is larger than %s. Get a smaller part of it: %s", limit, onlyTheAdmin)
	}
	return refuse(ruleSize, fault.Limit, "it is larger than %s. Get a smaller part of it, or ask the person to raise that limit", limit)
}

// DiskLimit returns limits.disk, which is also as much as the person is asked to add to it.
func (d *Download) DiskLimit() int64 { return int64(d.space.policy().Limits.Disk) }

// Reached notes, for the journal, that the download has at least that size.
func (d *Download) Reached(size int64) { d.begun, d.row.Size = true, max(d.row.Size, size) }

// Grow says that the download has at least that size. At limits.disk it waits for the person.
func (d *Download) Grow(ctx context.Context, size int64) error {
	d.Reached(size)
	err := d.CheckSize(size)
	if err == nil && size > d.charged {
		if err = d.space.guard.Store(ctx, size-d.charged); err == nil {
			d.charged = size
		} else if ctx.Err() == nil {
			err = &Refusal{"limits.disk", fault.From(err, fault.Limit)}
		}
	}
	d.noteRule(err)
	return err
}

// noteRule keeps the rule for the journal, since the gate hands an error back without it.
func (d *Download) noteRule(err error) {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		d.row.Rule = refusal.Rule
	}
}

// Write adds bytes that Grow has made room for.
func (d *Download) Write(data []byte) (n int, err error) {
	if d.file == nil {
		if d.dir, err = d.space.Private(); err != nil {
			return 0, err
		}
		if d.file, err = os.OpenFile(d.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return 0, diskFault(err)
		}
	}
	n, err = d.file.Write(data)
	return n, diskFault(err)
}

// Adopt takes over a whole file that was written in a Private folder.
func (d *Download) Adopt(path string) (err error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return fault.New(fault.Network, "the download left no file; try it again")
	}
	if d.dir, err = d.space.Private(); err != nil {
		return err
	}
	d.adopted = true
	if err = os.Rename(path, d.path()); err == nil {
		err = os.Chmod(d.path(), 0o600)
	}
	return diskFault(err)
}

func (d *Download) path() string { return filepath.Join(d.dir, d.name) }

// Finish checks the whole file, and shows it to the agent if it passes. If not, it is abandoned.
func (d *Download) Finish(ctx context.Context) (File, error) {
	if err := d.admit(ctx); err != nil {
		d.Abandon(err)
		return File{}, err
	}
	d.row.Decision, d.row.Rule = policies.Allow.String(), ruleTypes
	d.end(d.row.Size)
	return File{d.row.Path, d.row.Size, d.row.SHA256}, nil
}

func (d *Download) admit(ctx context.Context) error {
	if d.file != nil {
		if err := d.file.Close(); err != nil {
			return diskFault(err)
		}
	}
	found, file, err := inspectPath(d.path())
	if err != nil {
		return diskFault(err)
	}
	d.row.Size, d.row.SHA256 = file.Size, file.SHA256
	rules := d.space.policy().Downloads
	name, err := judge(d.name, found, rules.Types)
	if err != nil {
		if own, refused := judge(d.name, found, d.space.guard.Rules().Local().Policy.Downloads.Types); refused == nil {
			return d.space.whoseTypes(own, err)
		}
		return err
	}
	if err := d.Grow(ctx, file.Size); err != nil {
		return err
	}
	if len(rules.Scan) > 0 {
		if d.row.Scan, err = d.space.scan(ctx, rules.Scan, d.path()); err != nil {
			return err
		}
		if _, after, err := inspectPath(d.path()); err != nil || after != file {
			return refuse(ruleScan, fault.Denied, "the scan changed or removed the file. Tell the person")
		}
	}
	if ctx.Err() != nil {
		return fault.Interrupted(ctx)
	}
	d.row.Path, err = d.space.publish(d.path(), d.folder, name, d.adopted)
	return err
}

// Abandon deletes what has come, and records why.
func (d *Download) Abandon(why error) {
	d.noteRule(why)
	refusal := fault.From(why, fault.Network)
	d.row.Decision, d.row.Refused = policies.Deny.String(), refusal.Code
	d.row.Reason = plain.Clip(d.space.guard.Mask(refusal.Message), 1000)
	d.end(0)
}

func (d *Download) end(kept int64) {
	if d.file != nil {
		d.file.Close()
	}
	if d.dir != "" {
		_ = os.RemoveAll(d.dir) // failing that, it goes with the staging
	}
	d.space.guard.Unstore(d.charged - kept)
	d.space.guard.Recorder.Append("download", d.row)
}

// publish moves a file that has passed into downloads/, and returns its path there.
func (s *Space) publish(from, folder, name string, fromBrowser bool) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return "", errEnded
	}
	if s.downloads++; s.downloads > maxEntries {
		return "", fault.New(fault.Limit, "a task may keep %d downloads; export what you have, and end the task", maxEntries)
	}
	dir := filepath.Join(s.areas[downloadsDir], filepath.FromSlash(folder))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", diskFault(err)
	}
	name = freshName(name, func(name string) bool { return exists(filepath.Join(dir, name)) })
	kept := place{downloadsDir, path.Join(folder, name)}
	s.noteMarks(kept, fromBrowser)
	if err := os.Rename(from, filepath.Join(dir, name)); err != nil {
		return "", diskFault(err)
	}
	s.noteFolder()
	return kept.String(), nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func inspectPath(path string) (content, File, error) {
	file, err := os.Open(path)
	if err != nil {
		return content{}, File{}, err
	}
	defer file.Close()
	return inspect(file)
}

// inspect returns a file's type, size and hash.
func inspect(file *os.File) (content, File, error) {
	size, hash, err := copyHashed(io.Discard, file)
	if err != nil {
		return content{}, File{}, err
	}
	found, err := sniff(file, size)
	return found, File{Size: size, SHA256: hash}, err
}

func copyHashed(to io.Writer, from io.Reader) (size int64, sum string, err error) {
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), from)
	return size, hex.EncodeToString(hash.Sum(nil)), err
}
