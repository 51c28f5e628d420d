package browser

import (
	"context"
	"slices"

	"gatehouse/browser/drive"
	"gatehouse/browser/handover"
	"gatehouse/browser/sight"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Pause is the arguments of pause_for_human.
type Pause struct {
	Reason string `json:"reason"`
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// PauseForHuman gives the page to the person, or has them enter a code in it.
// Meanwhile every other call fails.
func (b *Browser) PauseForHuman(ctx context.Context, args Pause) (Result, error) {
	return b.use(ctx, manner{tool: "pause_for_human", acts: args.Kind == "code"}, func(v *visit) error {
		if v.boundary.Evaluated() && b.config.Guard.Rules().Policy.Browser.Evaluate != policies.Allow {
			return fault.New(fault.Denied, "a hand-over is denied by browser.evaluate: a script of yours has run in this browser, and could watch what the person types. "+
				"Call browser_close, and come to the page again without browser_evaluate")
		}
		var field *sight.Element
		if args.Kind == "code" && args.Target != "" {
			field = new(sight.Element)
			if err := v.find(ctx, args.Target, field); err != nil {
				return err
			}
		}
		b.handedOver.Store(true)
		defer b.handedOver.Store(false)
		v.byPerson, v.earlier = true, v.tabs.List()
		v.noteInput(args.Kind)
		var err error
		if v.result.Text, err = v.handOver().Pause(ctx, v.tab, args.Kind, args.Reason, field); err != nil {
			return err
		}
		// The person may have pressed Done while the page was still on its way.
		return v.act(ctx, func(context.Context) error { return nil })
	})
}

func (v *visit) handOver() *handover.HandOver {
	config := v.browser.config
	if v.person != nil {
		return v.person
	}
	in := v.instance
	in.person = handover.New(handover.Config{
		Conn: in.process.Conn, Guard: config.Guard, Tabs: in.tabs, Sight: in.sight, Secrets: config.Secrets, CanShow: config.CanShow,
		TypeInto: func(ctx context.Context, field sight.Element, text string) error {
			in.personTyped.Store(true)
			if url := in.webAddress(field.Frame); url != nil {
				in.signInTo(policies.Source{Kind: policies.FromSignIn, Sites: []string{url.Site()}})
			}
			return in.visit.Load().act(ctx, func(ctx context.Context) error {
				return in.driver.Type(ctx, field, text, drive.Typing{Slowly: true})
			})
		},
		Begin: func(ctx context.Context) func() []string {
			in.personTyped.Store(true)
			turn := in.boundary.BeginHandOver(ctx, in.visit.Load().tab, in.earlier...)
			return func() []string {
				sites := turn.End()
				in.signInTo(policies.Source{Kind: policies.FromSignIn, Sites: sites})
				return sites
			}
		},
		Keep: func(ctx context.Context, name string, sites []string) error {
			err := config.Logins.Save(ctx, name, in.process.Conn, in.tabs, sites)
			if err == nil {
				in.nameSignIn(name, sites)
			}
			return err
		},
	})
	return in.person
}

// nameSignIn makes a hand-over's source the login that it was kept as. Its mark
// would otherwise outlast the task, and never heed that login's share_with.
func (in *instance) nameSignIn(name string, sites []string) {
	sites = slices.Sorted(slices.Values(sites))
	in.mu.Lock()
	defer in.mu.Unlock()
	for i, source := range in.sources {
		if source.Kind == policies.FromSignIn && slices.Equal(source.Sites, sites) {
			in.sources[i].Kind, in.sources[i].Name = policies.FromLogin, name
		}
	}
}
