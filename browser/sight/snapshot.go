package sight

import (
	"context"
	"fmt"
	"sort"
	"strings"

	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// maxBytes bounds every text that is returned: about 15,000 tokens.
const maxBytes = 44_000

// Options narrow a snapshot.
type Options struct {
	// Target is a ref or a selector. With ".." after it, the snapshot is of the
	// rest of the document from there, which is how what was left out is seen.
	Target string
	Depth  int  // levels to show, or 0 for all
	Boxes  bool // add each element's place in its frame's viewport
}

var snapshotLook = look{Alike: 500, Elements: 12_000, Characters: 2_000_000, PerText: 6000}

// Snapshot returns the tree of what a tab shows. Changes starts from the last one without options.
func (s *Sight) Snapshot(ctx context.Context, tab *tabs.Tab, options Options) (string, error) {
	if options.Depth < 0 {
		return "", fault.New(fault.Invalid, "depth is %d. Give a number of levels from 1 up, or none for all", options.Depth)
	}
	now, err := s.view(ctx, tab, options)
	if err != nil {
		return "", err
	}
	if options == (Options{}) {
		s.remember(tab, now)
	}
	return now.String(), nil
}

// view is a snapshot.
type view struct {
	document *document
	lines    []line
	partial  bool
}

// line is one line of a snapshot.
type line struct {
	depth  int
	text   string // what follows the dash
	ref    string
	parent int // the index of the line that it is within, or -1
}

func (l line) size() int { return 2*l.depth + len(l.text) + len("- \n") }

const leftOutNote = "# Parts of this page are left out. To see them use browser_snapshot with target or depth, browser_find or browser_read."

func (v view) String() string {
	if len(v.lines) == 0 {
		return "# The page shows nothing."
	}
	var out strings.Builder
	for _, l := range v.lines {
		out.WriteString(strings.Repeat("  ", l.depth) + "- " + l.text + "\n")
	}
	if v.partial {
		out.WriteString(leftOutNote)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (s *Sight) view(ctx context.Context, tab *tabs.Tab, options Options) (view, error) {
	how := snapshotLook
	how.Boxes = options.Boxes
	if options.Depth == 0 {
		how.RunBytes = maxBytes // more could not be shown, so it is not walked
	}
	root, err := s.capture(ctx, tab, options.Target, how)
	if err != nil {
		return view{}, err
	}
	w := fit(root, options.Depth).write(root, s.ref)
	return view{root.document, w.lines, w.partial}, nil
}

// layout is how much of a tree is written.
type layout struct {
	depth        int // 0 for all
	alike        int // siblings of one role
	text         int // bytes of one text
	controlsOnly bool
}

const (
	minAlike = 10
	tail     = 3 // the last children of a long run are written too
)

// fit returns the fullest layout within maxBytes. It first shortens long runs of
// siblings, then texts, and then keeps only what can be acted on.
func fit(root *node, depth int) layout {
	fits := func(l layout) bool { return !l.write(root, func(place) string { return "e00000" }).full }
	l := layout{depth: depth, alike: snapshotLook.Elements, text: 5000}
	if fits(l) {
		return l
	}
	for _, l = range []layout{{depth, minAlike, 2000, false}, {depth, minAlike, 200, false}, {depth, minAlike, 100, true}} {
		if fits(l) {
			const step = 10 // so that a small change to the page does not move the edge
			l.alike += step * sort.Search(snapshotLook.Alike/step, func(i int) bool {
				return !fits(layout{depth, minAlike + step*(i+1), l.text, l.controlsOnly})
			})
			return l
		}
	}
	l.alike = tail
	return l
}

// writer turns a tree into lines.
type writer struct {
	layout
	ref           func(place) string
	lines         []line
	bytes         int
	partial, full bool
}

func (l layout) write(root *node, ref func(place) string) *writer {
	w := &writer{layout: l, ref: ref, partial: l.controlsOnly}
	w.children(root.Children, 0, -1)
	return w
}

func (w *writer) add(l line) int {
	w.lines = append(w.lines, l)
	w.bytes += l.size()
	return len(w.lines) - 1
}

func (w *writer) children(nodes []*node, depth, parent int) {
	seen := map[string]int{}
	var gap node
	for i, n := range nodes {
		if w.full {
			return
		}
		seen[n.Role]++
		switch repeats := n.Role != "" && seen[n.Role] > w.alike && i < len(nodes)-tail; {
		case n.Gap > 0 || repeats:
			if gap.Gap == 0 {
				gap.Number, gap.document = n.Number, n.document
			}
			gap.Gap += max(n.Gap, 1)
		case gap.Gap > 0 && n.isText() && i < len(nodes)-tail:
		default:
			w.gap(&gap, depth, parent)
			w.node(n, depth, parent)
		}
	}
	w.gap(&gap, depth, parent)
}

func (w *writer) gap(gap *node, depth, parent int) {
	if gap.Gap > 0 {
		w.add(line{depth: depth, parent: parent, text: fmt.Sprintf("/left-out: %s; see target %q", plain.Count(gap.Gap, "element"), w.ref(gap.place())+onward)})
		w.partial, gap.Gap = true, 0
	}
}

func (w *writer) node(n *node, depth, parent int) {
	// The margin has room for the largest node, and the notes at the end.
	if w.bytes+n.worded(w.text).cost+2*depth > maxBytes-1000 {
		text := "/left-out: the rest"
		if n.Number != 0 {
			text += fmt.Sprintf("; see target %q", w.ref(n.place())+onward)
		}
		w.add(line{parent: -1, text: text})
		w.partial, w.full = true, true
		return
	}
	switch {
	case n.note != "":
		w.add(line{depth: depth, parent: parent, text: "/note: " + n.note})
	case w.controlsOnly && !n.Control && n.Role != "heading" && n.Role != "alert" && n.Role != "dialog":
		w.children(n.Children, depth, parent)
	case n.isText():
		w.add(line{depth: depth, parent: parent, text: "text: " + w.textOf(n)})
	default:
		w.element(n, depth, parent)
	}
}

func (w *writer) element(n *node, depth, parent int) {
	said := n.worded(w.text)
	l, properties := line{depth: depth, parent: parent, text: said.text}, said.properties
	if !n.Unreachable {
		l.ref = w.ref(n.place())
	}
	if l.ref != "" {
		l.text += " [ref=" + l.ref + "]" + n.Hints
	}
	switch {
	case len(properties) == 0 && len(n.Children) == 1 && n.Children[0].isText():
		l.text += ": " + w.textOf(n.Children[0])
		w.add(l)
	case len(properties)+len(n.Children) == 0 || depth+1 == w.depth:
		w.add(l)
	default:
		l.text += ":"
		self := w.add(l)
		for _, property := range properties {
			w.add(line{depth: depth + 1, parent: self, text: property})
		}
		w.children(n.Children, depth+1, self)
	}
}

func (w *writer) textOf(n *node) string {
	said := n.worded(w.text)
	w.partial = w.partial || said.cut
	return said.text
}
