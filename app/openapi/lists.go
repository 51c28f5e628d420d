package openapi

import (
	"slices"
	"strings"
	"unicode"
)

// changingWords in a GET's path earn it a closer look. They decide nothing.
var changingWords = []string{
	"activate", "add", "approve", "cancel", "clear", "create", "deactivate", "delete", "disable", "enable", "execute", "logout", "pause",
	"purge", "remove", "rename", "reset", "restart", "revoke", "send", "set", "start", "stop", "unsubscribe", "update",
}

// entry is a pattern in one of the file's lists, with its comment.
type entry struct{ pattern, comment string }

// isRead says what is proposed as a read.
func (op *operation) isRead() bool {
	switch {
	case op.unknown, op.route.odd, op.mark == notReadOnly, op.method == "DELETE":
		return false
	case op.method == "GET":
		return !op.isGraphQL()
	}
	// POST /jobs/{id}:get can only be spelt POST /jobs/*, which is also every verb that the document leaves out.
	return op.mark == readOnly && !op.route.wider && !op.isGraphQL()
}

// isGraphQL reports whether the operation's effect may depend on the query that it carries.
func (op *operation) isGraphQL() bool {
	return strings.HasSuffix(strings.ToLower(op.route.broad()), "/graphql")
}

func (a *api) sortIntoLists(doc *document) {
	reads := map[string][]*operation{}
	for _, op := range a.operations {
		if op.isRead() {
			reads[op.method] = append(reads[op.method], op)
		}
	}
	var writes []*operation
	for _, op := range a.operations {
		if !op.isRead() && !doc.spend(len(reads[op.method])*len(op.route.folded)/20) {
			return
		}
		if op.route.odd {
			doc.warn("the path %q cannot be spelt as a pattern, so its operations are writes", oneLine(op.route.shown, 80))
		}
		pattern := op.method + " " + op.route.broad()
		if op.method == "DELETE" && !op.unknown {
			a.eachTime = append(a.eachTime, entry{pattern, op.summary})
		} else if why := op.whyListed(reads[op.method]); why != "" {
			writes = append(writes, op)
			a.writes = append(a.writes, entry{pattern, remark(why, op.summary)})
		}
	}
	for _, op := range a.operations {
		if op.isRead() {
			a.reads = append(a.reads, entry{op.method + " " + a.originOf(op) + op.route.narrow(), op.review(writes)})
		}
	}
}

// originOf is the origin as a pattern or a key spells it: not at all, if there is only one.
func (a *api) originOf(op *operation) string {
	if len(a.origins) == 1 {
		return ""
	}
	return op.origin
}

// whyListed says why an operation belongs in `writes`, or is empty if being in no list is enough.
func (op *operation) whyListed(reads []*operation) string {
	switch {
	case op.isRead():
		return ""
	case op.mark == notReadOnly && (op.method == "GET" || op.method == "HEAD"):
		return "the document says that it is not read-only"
	case op.method == "GET" && op.isGraphQL():
		return "it may carry a mutation; the graphql key would let queries through"
	}
	for _, read := range reads {
		// Servers try a fixed path first, so POST /orders/search is not POST /orders/{id}.
		some, all := meets(read.route, op.route)
		_, same := meets(op.route, read.route)
		if some && (!all || same || op.route.wider || op.route.odd || read.route.wider) {
			return "else it would pass for the read " + read.route.shown
		}
	}
	return ""
}

// review is the comment on a read.
func (op *operation) review(writes []*operation) string {
	for _, write := range writes {
		if write.method != op.method {
			continue
		}
		if _, all := meets(op.route, write.route); all {
			return remark("has no effect while writes holds "+write.route.broad(), op.summary)
		}
	}
	switch word := changingWord(op.route.narrow()); {
	case op.route.wider:
		return remark("REVIEW CLOSELY, it matches more than "+op.route.shown, op.summary)
	case op.mark == readOnly:
		return remark("the document says read-only", op.summary)
	case word != "":
		return remark(`REVIEW CLOSELY, "`+word+`" sounds like a change`, op.summary)
	}
	return remark("REVIEW", op.summary)
}

func changingWord(path string) string {
	var words strings.Builder
	for _, c := range path {
		if unicode.IsUpper(c) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(c))
	}
	for word := range strings.FieldsFuncSeq(words.String(), func(c rune) bool { return !unicode.IsLetter(c) }) {
		if slices.Contains(changingWords, word) {
			return word
		}
	}
	return ""
}

func remark(note, summary string) string { return strings.TrimSuffix(note+": "+summary, ": ") }
