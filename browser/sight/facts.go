package sight

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

// maxFacts bounds what one look at a document teaches its world. The next look goes on from there.
const maxFacts = 500

// fact is something that no script can find out: that a node has a listener,
// is a closed shadow root, or holds a certain frame.
type fact struct {
	node cdp.BackendNodeID
	what string // "listener", "root", or a frame's ID
}

// told is what one document's world has been told.
type told struct {
	mu        sync.Mutex
	document  runtime.RemoteObjectID // the page's own object for it, once that is known
	listeners map[cdp.BackendNodeID]bool
	frames    map[cdp.FrameID]bool
}

type toldKey struct {
	frame  *tabs.Frame
	loaded int
	world  runtime.ExecutionContextID
}

var pressEvents = map[string]bool{"click": true, "dblclick": true, "mousedown": true, "mouseup": true, "pointerdown": true, "pointerup": true, "contextmenu": true}

// teach tells a frame's world which elements hold frames, and if asked, which listen for presses.
func (s *Sight) teach(ctx context.Context, frame *tabs.Frame, listeners bool) error {
	loaded := frame.Document().Number
	root, err := frame.Handle(ctx, `() => document`)
	if err != nil {
		return err
	}
	defer release(frame, root)
	t := s.toldTo(toldKey{frame, loaded, worldOf(root)})
	t.mu.Lock()
	defer t.mu.Unlock()

	var facts []fact
	for _, child := range frame.Children() {
		if t.frames[child.ID] {
			continue
		}
		// A frame that has just gone has no owner, and needs none.
		if owner, err := chrome.Call(ctx, frame.Session(), dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child.ID}); err == nil {
			facts = append(facts, fact{owner.BackendNodeID, string(child.ID)})
		}
	}
	if listeners {
		found, err := t.listenersIn(ctx, frame, root)
		if err != nil {
			return err
		}
		for _, listener := range found {
			if pressEvents[listener.Type] && !t.listeners[listener.BackendNodeID] && len(facts) < maxFacts {
				facts = append(facts, fact{listener.BackendNodeID, "listener"})
			}
		}
	}
	if err := tell(ctx, frame, worldOf(root), facts); err != nil {
		return err
	}
	for _, f := range facts {
		if f.what == "listener" {
			t.listeners[f.node] = true
		} else {
			t.frames[cdp.FrameID(f.what)] = true
		}
	}
	return nil
}

// listenersIn lists the page's listeners. It asks through the page's own object
// for the document: asked through Gatehouse's, Chrome now and then leaves an
// object of the page's world in Gatehouse's, in place of a node that has a listener.
func (t *told) listenersIn(ctx context.Context, frame *tabs.Frame, document runtime.RemoteObjectID) ([]*domdebugger.EventListener, error) {
	session := frame.Session()
	if t.document == "" {
		described, err := chrome.Call(ctx, session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: document, Depth: new(int64(0))})
		if err != nil {
			return nil, err
		}
		theirs, err := chrome.Call(ctx, session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.BackendNodeID})
		if err != nil {
			return nil, err
		}
		t.document = theirs.Object.ObjectID
	}
	found, err := chrome.Call(ctx, session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: t.document, Depth: new(int64(-1)), Pierce: new(true)})
	return found.Listeners, err
}

func (s *Sight) toldTo(key toldKey) *told {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.told[key] == nil {
		s.told[key] = &told{listeners: map[cdp.BackendNodeID]bool{}, frames: map[cdp.FrameID]bool{}}
	}
	return s.told[key]
}

func tell(ctx context.Context, frame *tabs.Frame, world runtime.ExecutionContextID, facts []fact) error {
	if len(facts) == 0 {
		return nil
	}
	session := frame.Session()
	group := rand.Text() // frames of one session are told at the same time
	replies := make([]func(context.Context) (dom.ResolveNodeResult, error), len(facts))
	for i, f := range facts {
		replies[i] = chrome.Send(session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: f.node, ExecutionContextID: world, ObjectGroup: group})
	}
	defer func() {
		chrome.Send(session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	}()
	whats, args := []string{}, []any{nil}
	for i, reply := range replies {
		// A node may have gone since, or be of another frame.
		if resolved, err := reply(ctx); err == nil && resolved.Object != nil && resolved.Object.ObjectID != "" {
			whats, args = append(whats, facts[i].what), append(args, resolved.Object.ObjectID)
		}
	}
	args[0] = whats
	return frame.Call(ctx, nil, `(facts, ...nodes) => sight().learn(facts, nodes)`, args...)
}

// maxRootDepth is how many closed shadow roots, one within the other, a look opens.
const maxRootDepth = 5

// openClosedRoots shows a frame's world the closed shadow roots of custom
// elements, and of any element in which something was typed.
func openClosedRoots(ctx context.Context, frame *tabs.Frame) error {
	for range maxRootDepth {
		hosts, err := frame.Handle(ctx, `() => (sight().inventory(), sight().takeSuspectedHosts())`)
		if err != nil || hosts == "" {
			return err
		}
		facts, err := closedRootsOf(ctx, frame, hosts)
		if err != nil || len(facts) == 0 {
			return err
		}
		if err := tell(ctx, frame, worldOf(hosts), facts); err != nil {
			return err
		}
	}
	return nil
}

func closedRootsOf(ctx context.Context, frame *tabs.Frame, hosts runtime.RemoteObjectID) ([]fact, error) {
	defer release(frame, hosts)
	listed, err := chrome.Call(ctx, frame.Session(), runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: hosts, OwnProperties: new(true)})
	if err != nil {
		return nil, err
	}
	var replies []func(context.Context) (dom.DescribeNodeResult, error)
	for _, property := range listed.Result {
		if host := property.Value; host != nil && host.ObjectID != "" {
			replies = append(replies, chrome.Send(frame.Session(), dom.DescribeNode, dom.DescribeNodeParams{ObjectID: host.ObjectID, Depth: new(int64(0))}))
			release(frame, host.ObjectID)
		}
	}
	var facts []fact
	for _, reply := range replies {
		described, err := reply(ctx)
		if err != nil {
			return nil, err
		}
		for _, root := range described.Node.ShadowRoots {
			if root.ShadowRootType == cdp.ShadowRootTypeClosed {
				facts = append(facts, fact{root.BackendNodeID, "root"})
			}
		}
	}
	return facts, nil
}

// worldOf returns the world that an object is in. V8 writes an ID as isolate.world.object.
func worldOf(object runtime.RemoteObjectID) runtime.ExecutionContextID {
	_, rest, _ := strings.Cut(string(object), ".")
	middle, _, _ := strings.Cut(rest, ".")
	world, err := strconv.Atoi(middle)
	if err != nil {
		return -1 // no world, where 0 would mean the page's
	}
	return runtime.ExecutionContextID(world)
}

func release(frame *tabs.Frame, object runtime.RemoteObjectID) {
	chrome.Send(frame.Session(), runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}
