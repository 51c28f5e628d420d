package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const ruleExport = "files.export"

// export is a set of files that would leave the task, each with its hash and its new path.
type export struct {
	dir      string
	files    []guard.ShownFile
	contents []content
}

// Export copies files to the policy's export_to, if the policy or the person
// allows those very bytes. Each arrives whole or not at all, and replaces nothing.
func (s *Space) Export(ctx context.Context, paths []string) ([]guard.ShownFile, error) {
	policy := s.policy()
	planned, err := s.plan(policy, paths)
	if err != nil {
		return nil, err
	}
	decision := planned.decide(policy)
	permit, err := s.guard.Authorize(ctx, guard.Action{Use: &guard.Use{
		Tool: "file_export", Kind: guard.KindExport, Decision: decision, Summary: planned.summary(), Files: planned.files,
	}})
	if fault.Is(err, fault.Denied) && policy.Files.Export == policies.Ask {
		return nil, fault.New(fault.Denied, `%s. To allow it unasked, the person can set export = "allow" under [files]`, fault.From(err, fault.Denied).Message)
	} else if err != nil {
		return nil, err
	}
	if now := s.policy(); now.Files.ExportTo != policy.Files.ExportTo || planned.decide(now).Verdict != decision.Verdict {
		err = fault.New(fault.Denied, "nothing was exported, because [files] in the policy changed meanwhile; try again")
	} else {
		err = s.deliver(ctx, planned)
	}
	permit.Finish(guard.Outcome{Err: err})
	if err != nil {
		return nil, err
	}
	return planned.files, nil
}

func (s *Space) plan(policy *policies.Policy, paths []string) (*export, error) {
	if err := checkCount(paths); err != nil {
		return nil, err
	}
	dir, err := expandHome(policy.Files.ExportTo)
	if err != nil || !filepath.IsAbs(dir) {
		return nil, fault.New(fault.Invalid, "files.export_to (%.200q) leads to no folder; ask the person to set it to a full path", policy.Files.ExportTo)
	}
	// One order and spelling, so that a refused question cannot be asked again in another.
	var sorted []string
	for _, given := range paths {
		p, err := s.locate(given)
		if err != nil {
			return nil, err
		}
		sorted = append(sorted, p.String())
	}
	slices.Sort(sorted)
	planned := &export{dir: filepath.Clean(dir)}
	for _, given := range slices.Compact(sorted) {
		source, file, err := s.open(given)
		if err != nil {
			return nil, err
		}
		found, hashed, err := inspect(source)
		source.Close()
		if err != nil {
			return nil, diskFault(err)
		}
		to := filepath.Join(dir, freshName(path.Base(file.Path), planned.taken))
		planned.files = append(planned.files, guard.ShownFile{Path: file.Path, Size: hashed.Size, SHA256: hashed.SHA256, To: to})
		planned.contents = append(planned.contents, found)
	}
	return planned, nil
}

func (e *export) taken(name string) bool {
	to := filepath.Join(e.dir, name)
	return exists(to) || slices.ContainsFunc(e.files, func(file guard.ShownFile) bool { return strings.EqualFold(file.To, to) })
}

func (e *export) decide(policy *policies.Policy) policies.Decision {
	decision := policies.Decision{Verdict: policy.Files.Export, Rule: ruleExport, Write: true}
	switch decision.Verdict {
	case policies.Ask:
		decision.Reason = "files leave a task only with the person's approval"
	case policies.Allow:
		decision.Reason = "these are new files of the download types"
		for i, file := range e.files {
			name := filepath.Base(file.To)
			if judged, err := judge(name, e.contents[i], policy.Downloads.Types); err != nil || judged != name {
				decision.Verdict, decision.Reason = policies.Ask, `"allow" covers only new files of the download types, and one of these is not`
			}
		}
	default:
		decision.Reason = "the policy lets no file leave a task. Tell the person which files you have"
	}
	return decision
}

func (e *export) summary() string {
	if len(e.files) == 1 {
		return "Copy 1 file to " + e.dir
	}
	return fmt.Sprintf("Copy %d files to %s", len(e.files), e.dir)
}

// deliver writes every copy under a passing name before any gets its own.
func (s *Space) deliver(ctx context.Context, e *export) error {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return e.failure(0, err)
	}
	root, err := os.OpenRoot(e.dir)
	if err != nil {
		return e.failure(0, err)
	}
	defer root.Close()
	drafts := make([]string, len(e.files))
	for i, file := range e.files {
		drafts[i] = ".gatehouse-" + rand.Text() + ".tmp"
		defer root.Remove(drafts[i]) //nolint:errcheck // it may have been renamed
		if err := s.draft(root, drafts[i], file); err != nil {
			return e.failure(0, err)
		}
		if ctx.Err() != nil {
			return fault.Interrupted(ctx)
		}
	}
	for i, file := range e.files {
		if err := rename(root, drafts[i], filepath.Base(file.To)); err != nil {
			return e.failure(i, err)
		}
	}
	return nil
}

func (s *Space) draft(root *os.Root, name string, file guard.ShownFile) error {
	source, _, err := s.open(file.Path)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, hash, err := copyHashed(target, source)
	if err = errors.Join(err, target.Sync(), target.Close()); err == nil && hash != file.SHA256 {
		return fault.New(fault.Invalid, "nothing was exported, because %s changed after it was approved; export it again", file.Path)
	}
	return err
}

// rename gives a file a name, unless anything has that name, a link included.
func rename(root *os.Root, from, to string) error {
	if err := root.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// FAT and many network drives have no hard links, so the name is claimed first.
	claim, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(claim.Close(), root.Rename(from, to)); err != nil {
		return errors.Join(err, root.Remove(to))
	}
	return nil
}

// failure says why the export ended after the first done files.
func (e *export) failure(done int, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	}
	outcome := "nothing was exported"
	if done > 0 {
		outcome = fmt.Sprintf("only the files before %s, by name, were exported", e.files[done].Path)
	}
	if errors.Is(err, fs.ErrExist) {
		return fault.New(fault.Invalid, "%s, because %s has appeared meanwhile and is not replaced; export again for a fresh name", outcome, e.files[done].To)
	}
	return fault.New(fault.Invalid, "%s, because %s could not be written to (%v). Ask the person to check that folder, or files.export_to", outcome, e.dir, cause(err))
}
