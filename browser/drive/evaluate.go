package drive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

const (
	mostResult    = 64 << 10
	evaluateGroup = "evaluate"

	// evaluator has the agent's source on lines of its own, so that it may end in a comment.
	evaluator = `async function () {
		const value = (
%s
		);
		const result = await (typeof value === "function" ? value(this === globalThis ? undefined : this) : value);
		return (JSON.stringify(result, null, 1) ?? "undefined").slice(0, %d);
	}`
)

// Evaluate runs a function, or an expression, in the page's own world, and returns
// its result as JSON, cut if it is long. Given an element, it runs in that
// element's frame, with the element as its argument.
func (d *Driver) Evaluate(ctx context.Context, tab *tabs.Tab, function string, element *sight.Element) (string, error) {
	frame := tab.Main
	if element != nil {
		frame = element.Frame
	}
	if err := d.usable(tab); err != nil {
		return "", err
	}
	if err := d.admit(frame); err != nil {
		return "", err
	}
	session := frame.Session()
	defer func() {
		chrome.Send(session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: evaluateGroup})
	}()
	this, err := inPageWorld(ctx, session, element)
	if err != nil {
		return "", err
	}
	limit := 2 * d.config.Limits.Script
	limited, cancel := d.limit(ctx, limit)
	defer cancel()
	called, err := chrome.Call(limited, session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: fmt.Sprintf(evaluator, strings.TrimRight(function, "; \t\r\n"), 2*mostResult), ObjectID: this,
		ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(true), ObjectGroup: evaluateGroup,
	})
	switch {
	case errors.Is(err, errLate):
		return "", fault.New(fault.Limit, "The function did not finish in %v. Do less in one call, or wait with browser_wait_for.", limit)
	case err != nil && (ctx.Err() != nil || errors.Is(err, chrome.ErrGone) || errors.Is(err, chrome.ErrDetached)):
		return "", err
	case err != nil:
		return "", fault.New(fault.ScriptError, "The function was cut short, because the page was left or it ran for over %v without a pause (%v). Take a snapshot to see where the page is.", d.config.Limits.Script, err)
	case called.ExceptionDetails != nil:
		return "", fault.New(fault.ScriptError, "The function failed: %s", d.clip((&tabs.ThrownError{Details: called.ExceptionDetails}).Error(), mostLine))
	}
	var result string
	if json.Unmarshal(called.Result.Value, &result) != nil {
		return "", fault.New(fault.ScriptError, "The function's result could not be read as JSON. Return plain data.")
	}
	if len(result) > mostResult {
		return d.clip(result, mostResult) + fmt.Sprintf("\n(Cut at %d KiB. Return less, or a part at a time.)", mostResult>>10), nil
	}
	return d.clip(result, mostResult), nil
}

// inPageWorld returns the element as the page's scripts know it, or with none the page's global object.
func inPageWorld(ctx context.Context, session chrome.Session, element *sight.Element) (runtime.RemoteObjectID, error) {
	if element == nil {
		global, err := chrome.Call(ctx, session, runtime.Evaluate, runtime.EvaluateParams{Expression: "this", ObjectGroup: evaluateGroup})
		if err != nil {
			return "", err
		}
		return global.Result.ObjectID, nil
	}
	described, err := chrome.Call(ctx, session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.Object})
	if err != nil {
		return "", elementError(ctx, err)
	}
	resolved, err := chrome.Call(ctx, session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.BackendNodeID, ObjectGroup: evaluateGroup})
	if err != nil {
		return "", elementError(ctx, err)
	}
	return resolved.Object.ObjectID, nil
}
