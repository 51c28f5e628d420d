package sight

import (
	"context"
	"fmt"
	"strings"

	"gatehouse/browser/tabs"
)

// Changes returns what has changed in a tab since Snapshot or Changes last
// showed it. After a navigation, or when that is shorter, it is the whole snapshot.
func (s *Sight) Changes(ctx context.Context, tab *tabs.Tab) (string, error) {
	now, err := s.view(ctx, tab, Options{})
	if err != nil {
		return "", err
	}
	before, whole := s.remember(tab, now), now.String()
	if before.document != now.document {
		return whole, nil
	}
	// What was shown earlier may have become a secret since.
	changes := s.secrets.Mask(difference(before.lines, now.lines))
	switch {
	case changes == "" && now.partial:
		return "# No change in the parts that the last snapshot showed.", nil
	case changes == "":
		return "# No change since the last snapshot.", nil
	case len(changes) >= len(whole):
		return whole, nil
	}
	return changes, nil
}

// remember keeps what the agent now sees of a tab, and returns what it saw before.
func (s *Sight) remember(tab *tabs.Tab, now view) view {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.seen[tab]
	s.seen[tab] = now
	return before
}

func difference(before, now []line) string {
	keptBefore, keptNow := common(keysOf(before), keysOf(now))
	for i, l := range now {
		// That one element has the focus says that the other has lost it.
		keptNow[i] = keptNow[i] && (!isActive(l) || hasLine(before, l))
	}
	var sections []string
	if changed := changedLines(now, keptNow); changed != "" {
		sections = append(sections, "# New or changed (the rest is as before):"+changed)
	}
	if gone := goneLines(before, keptBefore, now); gone != "" {
		sections = append(sections, "# Gone:"+gone)
	}
	return strings.Join(sections, "\n")
}

func isActive(l line) bool {
	return l.ref != "" && strings.Contains(l.text, " [active] [ref="+l.ref+"]")
}

func hasLine(lines []line, wanted line) bool {
	for _, l := range lines {
		if l.text == wanted.text {
			return true
		}
	}
	return false
}

// keysOf returns what must be equal for two lines to be the same.
func keysOf(lines []line) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = parentRef(lines, l) + " " + strings.Replace(l.text, " [active] [ref="+l.ref+"]", " [ref="+l.ref+"]", 1)
	}
	return keys
}

func parentRef(lines []line, l line) string {
	if l.parent < 0 {
		return ""
	}
	return lines[l.parent].ref
}

// common marks a longest sequence that two lists share.
func common(a, b []string) (inA, inB []bool) {
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	start, endA, endB := 0, len(a), len(b)
	for ; start < endA && start < endB && a[start] == b[start]; start++ {
		inA[start], inB[start] = true, true
	}
	for ; endA > start && endB > start && a[endA-1] == b[endB-1]; endA, endB = endA-1, endB-1 {
		inA[endA-1], inB[endB-1] = true, true
	}
	a, b = a[start:endA], b[start:endB]
	width := len(b) + 1
	longest := make([]uint16, (len(a)+1)*width) // maxBytes keeps the lists to a few thousand
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if a[i] == b[j] {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			} else {
				longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			inA[start+i], inB[start+j] = true, true
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return inA, inB
}

// changedLines words the lines that are not kept, under those that say where they are.
func changedLines(lines []line, kept []bool) string {
	shown := make([]bool, len(lines))
	for i, l := range lines {
		if kept[i] {
			continue
		}
		shown[i] = true
		if l.parent >= 0 && kept[l.parent] {
			if at := landmark(lines, l); at >= 0 {
				shown[at] = true
			}
			// In a list, the order is the news.
			if previous := previousSibling(lines, i); previous >= 0 && isItem(l) {
				shown[previous] = true
			}
		}
	}
	var out strings.Builder
	for i, l := range lines {
		if !shown[i] {
			continue
		}
		depth := 0
		for up := l.parent; up >= 0; up = lines[up].parent {
			if shown[up] {
				depth++
			}
		}
		out.WriteString("\n" + strings.Repeat("  ", depth) + "- " + l.text)
		if kept[i] {
			out.WriteString(" # unchanged")
		}
	}
	return out.String()
}

// landmark returns the nearest line around l that says where it is, or -1.
func landmark(lines []line, l line) int {
	up := l.parent
	for l.ref != "" && up >= 0 && strings.HasPrefix(lines[up].text, "generic [ref=") {
		up = lines[up].parent
	}
	return up
}

func isItem(l line) bool {
	role, _, _ := strings.Cut(l.text, " ")
	return role == "listitem" || role == "row" || role == "treeitem" || strings.Contains(l.text, "[draggable]")
}

func previousSibling(lines []line, i int) int {
	for j := i - 1; j > lines[i].parent; j-- {
		if lines[j].parent == lines[i].parent {
			return j
		}
	}
	return -1
}

// goneLines words the outermost of the lines that are no more. Their refs are not
// written as refs, so that no script picks one to act on.
func goneLines(before []line, kept []bool, now []line) string {
	present, texts := map[string]bool{}, map[string]int{}
	for _, l := range now {
		present[l.ref] = true
		if l.ref == "" {
			texts[parentRef(now, l)]++
		}
	}
	var out strings.Builder
	for _, l := range before {
		if l.ref == "" {
			texts[parentRef(before, l)]--
		}
	}
	for i, l := range before {
		parent := parentRef(before, l)
		switch {
		case kept[i] || (parent != "" && !present[parent]):
		case l.ref != "" && !present[l.ref]:
			role, _, _ := strings.Cut(l.text, " ")
			fmt.Fprintf(&out, "\n- %s %s", role, l.ref)
		case l.ref == "" && texts[parent] < 0:
			texts[parent]++
			out.WriteString("\n- " + clip(l.text, 80))
		}
	}
	return out.String()
}
