package tabs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
)

const worldName = "gatehouse"

// ErrScript marks an exception in one of Gatehouse's own scripts.
var ErrScript = errors.New("a script of Gatehouse's failed in the page")

// Call runs a JavaScript function in Gatehouse's world of the frame's document,
// awaits it, and decodes what it returns into result, which may be nil. An
// argument is JSON, or the runtime.RemoteObjectID of an object in that world.
func (f *Frame) Call(ctx context.Context, result any, function string, args ...any) error {
	returned, err := f.call(ctx, true, function, args)
	if err != nil || result == nil || len(returned.Value) == 0 {
		return err
	}
	return json.Unmarshal(returned.Value, result)
}

// Handle is Call for a function that returns an object, or nothing: then the ID is empty.
func (f *Frame) Handle(ctx context.Context, function string, args ...any) (runtime.RemoteObjectID, error) {
	returned, err := f.call(ctx, false, function, args)
	if err != nil {
		return "", err
	}
	return returned.ObjectID, nil
}

// Adopt returns a node of the frame's document as an object in Gatehouse's world.
func (f *Frame) Adopt(ctx context.Context, node cdp.BackendNodeID) (runtime.RemoteObjectID, error) {
	session, _, err := f.awaitWorld(ctx)
	if err != nil {
		return "", err
	}
	f.Tab.tabs.mu.Lock()
	params := dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: f.worldID}
	f.Tab.tabs.mu.Unlock()
	resolved, err := chrome.Call(ctx, session, dom.ResolveNode, params)
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

// Owner returns the element that holds a frame other than the main one, as an object
// in Gatehouse's world of the parent. It finds one inside a closed shadow root too.
func (f *Frame) Owner(ctx context.Context) (runtime.RemoteObjectID, error) {
	t := f.Tab.tabs
	t.mu.Lock()
	owner := f.owner
	t.mu.Unlock()
	if owner != "" {
		return owner, nil
	}
	found, err := chrome.Call(ctx, f.Parent.Session(), dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.ID})
	if err != nil {
		return "", err
	}
	owner, err = f.Parent.Adopt(ctx, found.BackendNodeID)
	t.mu.Lock()
	defer t.mu.Unlock()
	f.owner = owner
	return owner, err
}

func (f *Frame) call(ctx context.Context, byValue bool, function string, args []any) (*runtime.RemoteObject, error) {
	session, world, err := f.awaitWorld(ctx)
	if err != nil {
		return nil, err
	}
	params := runtime.CallFunctionOnParams{FunctionDeclaration: function, UniqueContextID: world, ReturnByValue: &byValue, AwaitPromise: new(true)}
	for _, arg := range args {
		argument := &runtime.CallArgument{}
		if object, ok := arg.(runtime.RemoteObjectID); ok {
			argument.ObjectID = object
		} else if argument.Value, err = json.Marshal(arg); err != nil {
			return nil, err
		}
		params.Arguments = append(params.Arguments, argument)
	}
	called, err := chrome.Call(ctx, session, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, err
	}
	if thrown := called.ExceptionDetails; thrown != nil {
		return nil, fmt.Errorf("%w: %w", ErrScript, &ThrownError{thrown})
	}
	return called.Result, nil
}

// ThrownError is a JavaScript exception.
type ThrownError struct {
	Details *runtime.ExceptionDetails
}

func (e *ThrownError) Error() string {
	if thrown := e.Details.Exception; thrown != nil && thrown.Description != "" {
		return thrown.Description
	} else if thrown != nil && len(thrown.Value) > 0 {
		return string(thrown.Value)
	}
	return e.Details.Text
}

// awaitWorld waits out the moment between a document's arrival and its world's.
func (f *Frame) awaitWorld(ctx context.Context) (session chrome.Session, world string, err error) {
	t := f.Tab.tabs
	err = t.Await(ctx, func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		session, world = f.session, f.world
		return world != "" || f.gone || f.Tab.crashed || t.dead[session.ID]
	})
	if err == nil && world == "" {
		err = chrome.ErrDetached
	}
	return session, world, err
}

func (t *Tabs) worldCreated(session chrome.Session, event *runtime.EventExecutionContextCreated) {
	var place struct {
		FrameID cdp.FrameID `json:"frameId"`
		Page    bool        `json:"isDefault"`
	}
	if json.Unmarshal(event.Context.AuxData, &place) != nil {
		return
	}
	switch frame := t.frames[place.FrameID]; {
	case frame == nil:
	case event.Context.Name == worldName:
		frame.session, frame.world, frame.worldID = session, event.Context.UniqueID, event.Context.ID
	case place.Page && isWeb(event.Context.Origin) && !isWeb(frame.document.Origin):
		// Only here does Chrome tell of an origin that is inherited.
		frame.document.Origin = event.Context.Origin
	}
}

func (t *Tabs) worldDestroyed(_ chrome.Session, event *runtime.EventExecutionContextDestroyed) {
	for _, frame := range t.frames {
		if frame.world == event.ExecutionContextUniqueID {
			frame.world = ""
		}
	}
}

func (t *Tabs) worldsCleared(session chrome.Session, _ *runtime.EventExecutionContextsCleared) {
	for _, frame := range t.frames {
		if frame.session == session {
			frame.world = ""
		}
	}
}
