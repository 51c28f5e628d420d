package files

import (
	"context"
	"errors"
	"os"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// A match takes at most a pattern's steps times a line's bytes, so both are bounded.
const (
	maxPattern = 1000
	searchPage = 128 << 10
	maxMatches = 100
	searchTime = 15 * time.Second
	maxExcerpt = 300
)

// Match is a line that a search found.
type Match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Found is the result of a search.
type Found struct {
	Matches []Match `json:"matches"`
	// Skipped counts the files that are not text, or could not be read to their end.
	Skipped int `json:"skipped,omitempty"`
	// Incomplete is set if the search ended at its limit of matches or of time.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Search finds the lines that match a regular expression, in any letter case,
// in the text files at or below a path.
func (s *Space) Search(ctx context.Context, pattern, path string) (Found, error) {
	expression, err := compile(pattern)
	if err != nil {
		return Found{}, fault.New(fault.Invalid, `the pattern cannot be used (%.200v). Give a short regular expression (RE2); \Q before text takes it as it is`, err)
	}
	limited, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	found := Found{Matches: []Match{}}
	err = s.walk(limited, path, func(file File, content *os.File) bool {
		if !found.search(limited, expression, file, content, s.guard.Mask) {
			found.Skipped++
		}
		return !found.Incomplete
	})
	if limited.Err() != nil && ctx.Err() == nil {
		found.Incomplete, err = true, nil
	}
	return found, err
}

func compile(pattern string) (*regexp.Regexp, error) {
	if pattern == "" || len(pattern) > maxPattern {
		return nil, errors.New("it is empty, or too long")
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl|syntax.FoldCase)
	if err != nil {
		return nil, err
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > 2*maxPattern {
		return nil, errors.New("it repeats too much")
	}
	return regexp.Compile("(?i)" + pattern)
}

// search reads a file as Read does, masked, so that no pattern can spell out a secret.
func (f *Found) search(ctx context.Context, expression *regexp.Regexp, file File, content *os.File, mask func(string) string) (searched bool) {
	head, err := readAt(content, 0, min(file.Size, headSize))
	if _, isText := asText(head); err != nil || !isText || strings.HasPrefix(string(head), "%PDF-") {
		return false
	}
	for number, offset := 1, int64(0); ctx.Err() == nil; {
		page := Page{File: file}
		if page.readText(content, head, offset, searchPage, mask) != nil {
			return false
		}
		for line := range strings.Lines(page.Text) {
			text, ended := strings.CutSuffix(line, "\n")
			if at := expression.FindStringIndex(text); at != nil {
				if f.Incomplete = len(f.Matches) == maxMatches; f.Incomplete {
					return true
				}
				f.Matches = append(f.Matches, Match{file.Path, number, excerpt(text, at[0])})
			}
			if ended {
				number++
			}
		}
		if offset = page.Next; offset == 0 {
			break
		}
	}
	return true
}

// excerpt returns a line, or of a long one the part around a match.
func excerpt(line string, at int) string {
	if before := at - maxExcerpt/3; len(line) > maxExcerpt && before > 0 {
		line = "…" + strings.ToValidUTF8(line[before:], "")
	}
	return strings.Clone(plain.Clip(line, maxExcerpt))
}
