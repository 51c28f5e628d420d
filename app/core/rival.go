package core

import (
	"context"

	"gatehouse/app/control"
	"gatehouse/app/home"
)

// Rival is the core that holds a home which this process wants.
type Rival struct {
	control.Host
	client *control.Client
}

// FindRival joins the home's core, or returns control.ErrNoCore.
func FindRival(ctx context.Context, h home.Home) (*Rival, error) {
	client, err := control.Dial(ctx, h, nil)
	if err != nil {
		return nil, err
	}
	host, err := client.Host(ctx)
	if err != nil {
		client.Close()
		return nil, err
	}
	return &Rival{host, client}, nil
}

// Show asks a rival that has a window to open it.
func (r *Rival) Show(ctx context.Context) error { return r.client.Show(ctx) }

// End ends that very core, and none that has taken its place since. It is for the person's own click.
func (r *Rival) End(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if r.Background {
		if yields, _ := r.client.Yield(ctx); yields { // if it does not, the system is asked
			return nil
		}
	}
	return r.client.EndHost(ctx)
}

// Close leaves the rival be.
func (r *Rival) Close() { r.client.Close() }
