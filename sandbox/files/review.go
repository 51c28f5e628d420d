package files

import (
	"context"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Review returns what an export of one file would put to the person: where it
// would go, and its beginning or its diff. It changes nothing.
func (s *Space) Review(ctx context.Context, path string) (file guard.ShownFile, text string, err error) {
	dir, err := s.exportDir(s.policy())
	if err != nil {
		return file, "", err
	}
	planned, err := s.plan(ctx, dir, []string{path})
	if err != nil {
		return file, "", err
	}
	return planned.files[0].ShownFile, planned.detail(), nil
}

// Discard deletes a file of out/ or downloads/, at the person's wish.
func (s *Space) Discard(path string) error {
	p, err := s.locate(path)
	if err != nil {
		return err
	} else if p.area == inDir || p.name == "." {
		return fault.New(fault.Invalid, "%.200q is not a file that the task made or downloaded", path)
	}
	area, _, err := s.enter(p)
	if err != nil {
		return err
	}
	defer area.Close()
	return diskFault(area.Remove(p.name))
}
