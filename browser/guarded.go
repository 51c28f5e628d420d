package browser

import (
	"context"
	"errors"
	"fmt"

	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// maxFunction bounds what browser_evaluate runs, and so what the person must read.
const maxFunction = 100 << 10

// Evaluation is the arguments of browser_evaluate.
type Evaluation struct {
	Aim
	Function string `json:"function"`
}

// Evaluate runs the agent's JavaScript in the page, if the policy or the person allows it.
func (b *Browser) Evaluate(ctx context.Context, args Evaluation) (Result, error) {
	if len(args.Function) > maxFunction {
		return Result{}, fault.New(fault.Limit, "the function may be at most %d bytes", maxFunction)
	}
	return b.use(ctx, manner{tool: "browser_evaluate", Asking: args.Asking, acts: true}, func(v *visit) error {
		var element *sight.Element
		frame := v.tab.Main
		if args.Target != "" {
			element = new(sight.Element)
			if err := v.find(ctx, args.Target, element); err != nil {
				return err
			}
			frame = element.Frame
		}
		if err := refuseCaptcha(frame); err != nil {
			return err
		}
		v.noteInput(args.Function)
		use := &guard.Use{
			Tool: "browser_evaluate", Decision: v.evaluateDecision(), Detail: args.Function,
			Summary: "Run the agent's script in the page at " + v.row.Origin, Subject: v.row.Origin,
		}
		return v.permitted(ctx, use, frame, func(ctx context.Context) (err error) {
			v.boundary.NoteEvaluate()
			v.result.Text, err = v.driver.Evaluate(ctx, v.tab, args.Function, element)
			return err
		})
	})
}

func (v *visit) evaluateDecision() policies.Decision {
	decision := policies.Decision{
		Verdict: v.browser.config.Guard.Rules().Policy.Browser.Evaluate, Rule: "browser.evaluate", Write: true,
		Reason: "a script can read all that the page holds, and act as its user",
	}
	if decision.Verdict != policies.Allow && (v.personTyped.Load() || v.boundary.SignedIn()) {
		decision.Verdict = policies.Deny
		decision.Reason = "this browser holds a login or something that the person typed, which a script could read. Use the other browser tools"
	}
	return decision
}

// permitted acts in a frame once the guard allows it, if the frame still holds
// the document that the person was told of.
func (v *visit) permitted(ctx context.Context, use *guard.Use, frame *tabs.Frame, action func(context.Context) error) error {
	document := frame.Document().Number
	use.To, _ = v.recipient(frame)
	permit, err := v.browser.config.Guard.Authorize(v.ctx, guard.Action{Use: use})
	if err != nil {
		return err
	}
	if frame.Document().Number != document {
		err = fault.New(fault.NotFound, "the page changed while the person was asked, so nothing was done. Look at it, and try again")
	} else {
		v.step.Entered(frame)
		v.boundary.NoteText(frame)
		err = v.act(ctx, action)
	}
	// What a page's script throws is the page's content, which the journal does not keep.
	var outcome guard.Outcome
	if err != nil {
		outcome.Err = errors.New(string(fault.From(err, fault.Network).Code))
	}
	permit.Finish(outcome)
	return err
}

// Files is the arguments of browser_file_upload.
type Files struct {
	Paths []string `json:"paths"`
	Asking
}

// Upload gives copies of the task's files to the open file chooser.
func (b *Browser) Upload(ctx context.Context, args Files) (Result, error) {
	return b.use(ctx, manner{tool: "browser_file_upload", Asking: args.Asking, acts: true}, func(v *visit) error {
		chooser := v.driver.Chooser(v.tab)
		switch {
		case chooser == nil:
			return fault.New(fault.Invalid, "no file chooser is open: click the page's upload control first")
		case len(args.Paths) == 0:
			return v.act(ctx, func(ctx context.Context) error { return v.driver.SetFiles(ctx, chooser, nil) })
		case len(args.Paths) > 1 && !chooser.Multiple:
			return fault.New(fault.Invalid, "this file chooser takes one file")
		}
		copies, shown, err := b.config.Files.Stage(ctx, args.Paths)
		if err != nil {
			return err
		}
		v.row.Origin = chooser.Frame.Document().Origin
		for i := range shown {
			shown[i].To = v.row.Origin
			v.noteInput(shown[i].Path)
		}
		given := false
		err = v.permitted(ctx, b.uploadUse(shown, v.row.Origin), chooser.Frame, func(ctx context.Context) error {
			given = true
			v.boundary.NoteUpload(chooser.Frame, shown)
			return v.driver.SetFiles(ctx, chooser, copies)
		})
		if !given {
			b.config.Files.Unstage(copies)
		}
		return err
	})
}

func (b *Browser) uploadUse(shown []guard.ShownFile, origin string) *guard.Use {
	what := "a file"
	if len(shown) > 1 {
		what = fmt.Sprintf("%d files", len(shown))
	}
	return &guard.Use{
		Tool: "browser_file_upload", Files: shown, Subject: origin, Summary: fmt.Sprintf("Give %s to the page at %s", what, origin),
		Decision: policies.Decision{
			Verdict: b.config.Guard.Rules().Policy.Browser.Uploads, Rule: "browser.uploads", Write: true,
			Reason: "a page can read a file as soon as it is given",
		},
	}
}
