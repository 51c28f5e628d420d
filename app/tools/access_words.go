package tools

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTerms bounds the work that one query can cause.
const maxTerms = 12

// alike are words that APIs use for the same thing, each as its stem.
var alike = [][]string{
	{"order", "posting"},
	{"review", "feedback"},
	{"ad", "adv", "advert", "advertising", "promotion"},
	{"spend", "spending", "expense", "cost", "upd"},
	{"product", "offer", "good", "card"},
	{"stock", "inventory"},
	{"statistic", "stat", "analytic"},
	{"mail", "email", "message"},
	{"repo", "repository"},
	{"org", "organization"},
	{"pr", "pull"},
	{"delete", "remove", "trash"},
	{"create", "add", "new"},
	{"update", "edit", "change", "set", "modify"},
	{"list", "search", "find", "get", "read"},
}

var fillers = []string{"a", "an", "the", "of", "for", "to", "in", "on", "by", "my", "and", "with"}

// term is a word of a query, with the words that may stand for it.
type term struct {
	stem  string
	alike []string
}

func termsOf(query string) []term {
	var terms []term
	for _, stem := range stemsOf(query) {
		if len(terms) == maxTerms || slices.Contains(fillers, stem) {
			continue
		}
		t := term{stem: stem}
		if i := slices.IndexFunc(alike, func(group []string) bool { return slices.Contains(group, stem) }); i >= 0 {
			t.alike = alike[i]
		}
		terms = append(terms, t)
	}
	return terms
}

var humps = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// stemsOf parts text at punctuation and at camelCase humps, and drops plural endings.
func stemsOf(text string) []string {
	text = strings.ToLower(humps.ReplaceAllString(text, "$1 $2"))
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		words[i] = singular(word)
	}
	return words
}

var plurals = [][2]string{
	{"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"aches", "ache"}, {"ches", "ch"}, {"shes", "sh"}, {"xes", "x"},
	{"ss", "ss"}, {"tus", "tus"}, {"s", ""},
}

func singular(word string) string {
	for _, ending := range plurals {
		if stem, found := strings.CutSuffix(word, ending[0]); found && len(word) > 2 {
			return stem + ending[1]
		}
	}
	return word
}

// in says how well the words hold the term, from 0 to 3.
func (t term) in(words []string) (fit int) {
	for _, word := range words {
		switch {
		case word == t.stem:
			return 3
		case slices.Contains(t.alike, word):
			fit = 2
		case len(t.stem) >= 4 && strings.Contains(word, t.stem):
			fit = max(fit, 1)
		}
	}
	return fit
}

// rank counts the terms that the operation has, and scores it: the path and the
// summary weigh most, and each word of theirs that was not asked for weighs against.
func (m *match) rank(terms []term) {
	if len(terms) == 0 {
		return
	}
	path, summary := stemsOf(blank.ReplaceAllString(m.Path, "")), stemsOf(m.Summary)
	rest := stemsOf(m.Service + " " + m.Method + " " + m.Path + " " + m.Params)
	for _, t := range terms {
		inPath, inSummary := t.in(path), t.in(summary)
		if score := 6*max(inPath, inSummary) + min(inPath, inSummary) + t.in(rest)/3; score > 0 {
			m.words, m.score = m.words+1, m.score+score
		}
	}
	m.score -= len(path) + len(summary)/2
}
