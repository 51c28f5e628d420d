package learn

import (
	"regexp"
	"slices"
	"strings"

	"gatehouse/policies"
)

// minSiblings is how many names must be read in one place before they count as ids.
const minSiblings = 4

// anyID is an id that no policy is likely to name.
const anyID = "90817263544536271809"

var (
	// Numbers, dates and times; hashes and UUIDs; and an id after a short prefix, as in ORD-1042.
	idSyntax    = regexp.MustCompile(`^(\d[\d:TZ_-]*|(?i:[0-9a-f][0-9a-f-]{15,})|[A-Za-z]{1,8}[_-]-?\d{3,}|(?i:[0-9a-f]*\d[0-9a-f]*\d[0-9a-f]{5,}))$`)
	tokenSyntax = regexp.MustCompile(`^[\w=-]{16,}$`)
	digitRuns   = regexp.MustCompile(`\d+`)
	// What follows one of these names a part of an API, and is no id.
	rootSyntax = regexp.MustCompile(`^(|api|rest|me|v\d.*)$`)
)

func isID(segment string) bool {
	return idSyntax.MatchString(segment) || tokenSyntax.MatchString(segment) && len(digitRuns.FindAllString(segment, 2)) == 2
}

// withoutIDs keeps a first segment that more follow if it is short, since /2/tweets has a version there.
func withoutIDs(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if version := i == 1 && len(segments) > 2 && len(segment) < 2; !version && isID(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// rule is one pattern of one list.
type rule struct {
	operationKey
	verdict policies.Verdict
	first   *operation
	why     string
}

// rules returns the patterns that the operations need as things stand, in their order.
func (l *lesson) rules() (rules []*rule) {
	for _, op := range l.sorted {
		if op.want == policies.Deny && !op.denied {
			continue
		}
		r := &rule{op.operationKey, op.want, op, op.why()}
		switch {
		case !op.spellable && spellable(op.method, op.origin):
			r.path = ""
		case !op.spellable:
			continue
		case l.mayWiden(op) && l.wasOpen(op, withoutIDs(op.path)):
			r.path = withoutIDs(op.path)
		}
		rules = append(rules, r)
	}
	return distinct(l.joinSiblings(distinct(rules)))
}

func (l *lesson) mayWiden(op *operation) bool {
	return op.passed() && !op.refused && !op.endpoint && !l.exact[op.group]
}

// wasOpen reports whether the old policy treated any id in a path's wildcards as it
// treated the operation's own. If it named just that one, so does the new.
func (l *lesson) wasOpen(op *operation, path string) bool {
	probe := op.tries[0]
	u, err := policies.ParseURL(op.origin + strings.ReplaceAll(path, "*", anyID))
	if err != nil {
		return false
	}
	probe.URL = u
	d := l.old.Decide(probe)
	return d.Verdict >= op.want || op.onceAsked && d.Verdict == policies.Ask && !d.Listed
}

func distinct(rules []*rule) []*rule {
	type key struct {
		operationKey
		policies.Verdict
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(rules, func(r *rule) bool {
		again := seen[key{r.operationKey, r.verdict}]
		seen[key{r.operationKey, r.verdict}] = true
		return again
	})
}

// joinSiblings widens only reads: writes that differ by a word do different things.
func (l *lesson) joinSiblings(rules []*rule) []*rule {
	siblings := map[operationKey][]*rule{}
	var order []operationKey
	for _, r := range rules {
		if r.verdict != policies.Allow || r.first.write || !l.mayWiden(r.first) {
			continue
		}
		segments := strings.Split(r.path, "/")
		for i := len(segments) - 1; i > 0; i-- {
			if segments[i] == "" || rootSyntax.MatchString(segments[i-1]) || segments[i-1] == "*" {
				continue
			}
			key := operationKey{r.group, strings.Join(slices.Concat(segments[:i], []string{"*"}, segments[i+1:]), "/")}
			if siblings[key] == nil {
				order = append(order, key)
			}
			siblings[key] = append(siblings[key], r)
		}
	}
	joined := map[*rule]bool{}
	for _, key := range order {
		free := slices.DeleteFunc(siblings[key], func(r *rule) bool { return joined[r] || !l.wasOpen(r.first, key.path) })
		if len(free) < minSiblings {
			continue
		}
		for _, r := range free {
			r.path, joined[r] = key.path, true
		}
	}
	return rules
}

func (op *operation) why() string {
	switch {
	case op.foreseen:
		return "held back before, and a * would let it in"
	case op.want == policies.Deny:
		return "refused, and another rule would let it in"
	case op.refused:
		return "both allowed and refused, so you decide each time"
	case op.want == policies.Ask && op.write:
		return "a write that you approved"
	case op.flowOnce:
		return "you let private data go here once, so you decide each time"
	case op.want == policies.Ask:
		return "a read that a rule asked about"
	case op.onceAsked:
		return "a read that you approved; now it passes unasked, with any id for a *"
	case op.write:
		return "a write that passed unasked"
	case op.endpoint:
		return "GraphQL queries"
	}
	return ""
}
