package sight

import (
	"context"
	"errors"
	"slices"
	"sync"

	"gatehouse/browser/tabs"
)

// known is what Gatehouse's world needs in order to find secrets in a document.
type known struct {
	Theirs []string `json:"theirs"`
	Typed  []string `json:"typed"`
}

func (s *Sight) known() known {
	k := known{Theirs: s.secrets.Theirs()}
	for _, typed := range s.secrets.Typed() {
		k.Typed = append(k.Typed, typed.Value)
	}
	return k
}

// HideField makes whatever a field holds a secret, from now on.
func (s *Sight) HideField(ctx context.Context, field Element) error {
	ctx, cancel := context.WithTimeoutCause(ctx, pagePatience, errBusy)
	defer cancel()
	return explain(ctx, field.Frame.Call(ctx, nil, `(field) => sight().markSecret(field)`, field.Object))
}

// CollectSecrets adds what the tab's password and code fields hold now to the
// person's secrets. If a frame does not answer, the others are still collected.
func (s *Sight) CollectSecrets(ctx context.Context, tab *tabs.Tab) error {
	typed := s.known().Typed
	failed := s.inEach(ctx, tab.Frames(), func(ctx context.Context, frame *tabs.Frame) error {
		if err := openClosedRoots(ctx, frame); err != nil {
			return err
		}
		var values []string
		err := frame.Call(ctx, &values, `() => sight().secretValues()`)
		for _, value := range values {
			// An agent could otherwise hide any text from the person by typing it there first.
			if !slices.Contains(typed, value) {
				s.secrets.Add(value)
			}
		}
		return err
	})
	var all error
	for frame, err := range failed {
		if s.tabs.Frame(frame.ID) == frame {
			all = errors.Join(all, err)
		}
	}
	return explain(ctx, all)
}

// inEach does something in all the frames at once, each within its time, and returns the failures.
func (s *Sight) inEach(ctx context.Context, frames []*tabs.Frame, do func(context.Context, *tabs.Frame) error) map[*tabs.Frame]error {
	var (
		group  sync.WaitGroup
		mu     sync.Mutex
		failed = map[*tabs.Frame]error{}
	)
	for _, frame := range frames {
		group.Go(func() {
			ctx, cancel := s.patientWith(ctx, frame)
			defer cancel()
			if err := do(ctx, frame); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed[frame] = explain(ctx, err)
			}
		})
	}
	group.Wait()
	return failed
}

func (s *Sight) patientWith(ctx context.Context, frame *tabs.Frame) (context.Context, context.CancelFunc) {
	if frame.Parent == nil {
		return context.WithTimeoutCause(ctx, pagePatience, errBusy)
	}
	return context.WithTimeoutCause(ctx, s.framePatience, errBusy)
}
