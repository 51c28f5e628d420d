package files

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"

	"gatehouse/sandbox/guard"
)

// Stage makes the copies for an upload, which keep their names and which the
// agent can no longer change. It returns their real paths, and what to show the
// person. They count toward limits.disk, and last until Unstage or Close.
func (s *Space) Stage(ctx context.Context, paths []string) (copies []string, shown []guard.ShownFile, err error) {
	if err := checkCount(paths); err != nil {
		return nil, nil, err
	}
	for _, given := range paths {
		copied, file, err := s.stage(ctx, given)
		if copied != "" {
			copies = append(copies, copied)
		}
		if err != nil {
			s.Unstage(copies)
			return nil, nil, err
		}
		shown = append(shown, guard.ShownFile{Path: file.Path, Size: file.Size, SHA256: file.SHA256})
	}
	return copies, shown, nil
}

// stage returns the copy's path if there is anything to unstage, even with an error.
func (s *Space) stage(ctx context.Context, given string) (copied string, file File, err error) {
	source, file, err := s.open(given)
	if err != nil {
		return "", file, err
	}
	defer source.Close()
	if err := s.guard.Store(ctx, file.Size); err != nil {
		return "", file, err
	}
	dir, err := s.Private()
	if err != nil {
		s.guard.Unstore(file.Size)
		return "", file, err
	}
	copied = filepath.Join(dir, path.Base(file.Path))
	s.mu.Lock()
	s.staged[copied] = file.Size
	s.mu.Unlock()
	target, err := os.OpenFile(copied, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return copied, file, diskFault(err)
	}
	file.Size, file.SHA256, err = copyHashed(target, io.LimitReader(source, file.Size))
	return copied, file, diskFault(errors.Join(err, target.Close()))
}

// Unstage deletes copies that Stage made, as when their upload is refused.
func (s *Space) Unstage(copies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, copied := range copies {
		if size, ours := s.staged[copied]; ours {
			_ = os.RemoveAll(filepath.Dir(copied)) // failing that, it goes with the staging
			s.guard.Unstore(size)
			delete(s.staged, copied)
		}
	}
}
