package config

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/aymanbagabas/go-udiff"
)

// What Workspace.Problem wraps for an edit that is good but not in force.
var (
	ErrWaiting = errors.New("the edit waits for the person's approval")
	ErrRefused = errors.New("the edit was not approved")
)

// question is a Change that the person has been asked about.
type question struct {
	change Change
	basis  []string
	cancel context.CancelFunc
}

func (f *file) withdraw() {
	if f.question != nil {
		f.question.cancel()
		f.question = nil
	}
}

// judgeAll judges each file that differs from its version in force. Files rest on
// one another, so each load may mend a broken edit or alter what a waiting one adds.
func (s *Store) judgeAll() {
	for again := true; again; {
		again = false
		for _, f := range s.files() {
			if f.inForce != nil && f.inForce.equal(f.onDisk) {
				f.held = nil
			} else if !f.refused && s.judge(f) {
				again = true
			}
		}
	}
	s.publish()
}

// judge loads a file's version on disk, or asks about it, or finds it broken.
func (s *Store) judge(f *file) (loaded bool) {
	p, err := f.plan(f.onDisk)
	switch {
	case err != nil:
		s.broken(f, err)
	case len(p.adds) > 0 && s.options.Confirm != nil:
		f.held = new(f.onDisk)
		s.ask(f, p)
	default:
		p.apply()
		s.loaded(f, f.onDisk)
		return true
	}
	return false
}

func (s *Store) loaded(f *file, c content) {
	if f.inForce != nil || !c.missing {
		s.report(c, Loaded, nil)
	}
	f.withdraw()
	f.inForce, f.held, f.problem = &c, nil, nil
}

func (s *Store) broken(f *file, err error) {
	if f.problem == nil || f.problem.Error() != err.Error() {
		s.report(f.onDisk, Broken, err)
	}
	f.withdraw()
	f.problem = err
}

// ask puts the version on disk to the person, unless just that is being asked.
func (s *Store) ask(f *file, p *plan) {
	before := ""
	if f.inForce != nil {
		before = f.inForce.text()
	}
	change := Change{
		File: f.path, Workspaces: p.workspaces, Adds: p.adds,
		Diff: udiff.Unified("in force", "on disk", before, f.onDisk.text()),
	}
	if q := f.question; q != nil && reflect.DeepEqual(q.change, change) && reflect.DeepEqual(q.basis, p.basis) {
		return
	}
	f.withdraw()
	f.problem = fmt.Errorf("%s: %w", f.path, ErrWaiting)
	if s.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(s.ctx)
	q := &question{change: change, basis: p.basis, cancel: cancel}
	f.question = q
	s.running.Go(func() { s.answered(f, q, s.options.Confirm(ctx, change)) })
}

// answered acts on the person's answer, if its question still stands.
func (s *Store) answered(f *file, q *question, refusal error) {
	s.mu.Lock()
	defer s.unlock()
	s.refresh(s.policyFiles()...)
	if f.question != q || s.ctx.Err() != nil {
		return
	}
	f.withdraw()
	if refusal != nil {
		f.refused = true
		f.problem = fmt.Errorf("%s: %w (%w), though what it tightens holds; undo it, or change the file to be asked again", f.path, ErrRefused, refusal)
		s.report(f.onDisk, Refused, f.problem)
		return
	}
	p, err := f.plan(f.onDisk)
	if err != nil {
		s.broken(f, err)
		return
	}
	p.apply()
	s.loaded(f, f.onDisk)
	s.judgeAll()
}
