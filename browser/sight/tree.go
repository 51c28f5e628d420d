package sight

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

// node is an element (it has a Role), a gap, a note, or else a text.
type node struct {
	Role, Name       string
	States, Hints    string // such as " [checked]", before and after the ref
	Number           int    // of the element in its document
	URL, Placeholder string
	Frame            cdp.FrameID // that the element holds
	Tag              string      // only in prose
	Block            bool        // only in prose
	Control          bool        // it can be acted on
	Unreachable      bool        // an option of a closed list, which gets no ref
	Text             string
	Cut              int // characters of Text that were left out
	Gap              int // elements that were left out, from Number on
	Children         []*node

	note     string // Gatehouse's own words
	document *document
	wording  *wording // the latest
}

func (n *node) isText() bool { return n.Role == "" && n.Gap == 0 && n.note == "" }
func (n *node) place() place { return place{n.document, n.Number} }

// look says how to walk a document. See Look in page/tree.js.
type look struct {
	Known      known `json:"known"`
	Prose      bool  `json:"prose"`
	Boxes      bool  `json:"boxes"`
	Onward     bool  `json:"onward"`
	Alike      int   `json:"alike"`
	RunBytes   int   `json:"runBytes"`
	Elements   int   `json:"elements"`
	Characters int   `json:"characters"`
	PerText    int   `json:"perText"`
}

const (
	// onward after a target means that element and all that follows it in its document.
	onward    = ".."
	maxFrames = 40
	// attempts is how often a page that navigates while it is looked at is tried.
	attempts = 3
)

// capture is one look at a tab, through all of its frames.
type capture struct {
	sight  *Sight
	look   look
	frames atomic.Int32
}

// capture returns what a tab, or a target in it, shows, and the document that it starts in.
func (s *Sight) capture(ctx context.Context, tab *tabs.Tab, target string, how look) (*node, error) {
	s.forgetGone()
	how.Known = s.known()
	start := Element{Frame: tab.Main}
	if target = strings.TrimSpace(target); target != "" {
		target, how.Onward = strings.CutSuffix(target, onward)
		ctx, cancel := s.patientWith(ctx, tab.Main)
		defer cancel()
		var err error
		if start, err = s.locate(ctx, tab, target); err != nil {
			return nil, explain(ctx, err)
		}
		defer release(start.Frame, start.Object)
	}
	for attempt := 1; ; attempt++ {
		c := &capture{sight: s, look: how}
		root, err := c.document(ctx, start.Frame, start.Object)
		if err == nil || attempt == attempts || target != "" || ctx.Err() != nil || errors.Is(err, errBusy) {
			return root, explain(ctx, err)
		}
	}
}

// document returns a node whose children are what the frame shows, the frames within it included.
func (c *capture) document(ctx context.Context, frame *tabs.Frame, target runtime.RemoteObjectID) (*node, error) {
	root, err := c.walk(ctx, frame, target)
	if err != nil {
		return nil, err
	}
	var group sync.WaitGroup
	var owners []*node
	visit(root, func(n *node) {
		n.document = root.document
		for _, text := range []*string{&n.Name, &n.Text, &n.URL, &n.Placeholder} {
			*text = c.sight.secrets.Mask(*text)
		}
		if n.Frame != "" {
			owners = append(owners, n)
		}
	})
	for _, owner := range owners {
		if c.frames.Add(1) > maxFrames {
			owner.Children = []*node{{note: "too many frames: this one is left out. Give its ref as target to see it"}}
			continue
		}
		group.Go(func() { owner.Children = c.within(ctx, owner.Frame) })
	}
	group.Wait()
	return root, nil
}

func (c *capture) within(ctx context.Context, id cdp.FrameID) []*node {
	frame := c.sight.tabs.Frame(id)
	if frame == nil {
		return nil
	}
	root, err := c.document(ctx, frame, "")
	switch {
	case err == nil:
		return root.Children
	case errors.Is(err, errBusy), errors.Is(err, chrome.ErrDetached):
		return []*node{{note: "this frame does not answer: it is busy, loading or has crashed"}}
	}
	return []*node{{note: "this frame changed while it was being read. Look again"}}
}

func (c *capture) walk(ctx context.Context, frame *tabs.Frame, target runtime.RemoteObjectID) (*node, error) {
	ctx, cancel := c.sight.patientWith(ctx, frame)
	defer cancel()
	how, loaded := c.look, frame.Document().Number
	if frame.Parent != nil && target == "" {
		how.Elements, how.Characters = min(how.Elements, 20_000), min(how.Characters, 500_000)
	}
	args := []any{how}
	if target != "" {
		args = append(args, target)
	}
	var tree struct {
		Token    string
		Nodes    []*node
		Suspects bool
	}
	read := func() error {
		var encoded string
		if err := frame.Call(ctx, &encoded, `(look, target) => sight().tree(look, target)`, args...); err != nil {
			return err
		}
		tree.Nodes = nil
		return json.Unmarshal([]byte(encoded), &tree)
	}
	err := c.sight.teach(ctx, frame, !how.Prose)
	if err == nil {
		err = read()
	}
	if err == nil && tree.Suspects {
		if err = openClosedRoots(ctx, frame); err == nil {
			err = read()
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	return &node{Children: tree.Nodes, document: c.sight.document(frame, loaded, tree.Token)}, nil
}

// visit calls do for a node and all within it, in order.
func visit(n *node, do func(*node)) {
	do(n)
	for _, child := range n.Children {
		visit(child, do)
	}
}
