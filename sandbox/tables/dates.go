package tables

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// shown is how a style shows a number, which is all that tells a date from one.
type shown uint8

const (
	asNumber shown = iota
	asDate
	asTime // of day, or elapsed
)

func (b *workbook) readStyles(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Formats []format `xml:"numFmts>numFmt"`
		Styles  []format `xml:"cellXfs>xf"`
	}
	err := b.decode(name, &sheet)
	custom := map[int]shown{}
	for _, f := range sheet.Formats {
		custom[f.ID] = shownByCode(f.Code)
	}
	for _, style := range sheet.Styles {
		how, ok := custom[style.ID]
		if !ok {
			how = shownByID(style.ID)
		}
		b.styles = append(b.styles, how)
	}
	return err
}

// shownByID knows the built-in formats of ECMA-376, part 1, 18.8.30.
func shownByID(id int) shown {
	within := func(least, most int) bool { return least <= id && id <= most }
	switch {
	case within(18, 21), within(32, 33), within(45, 47):
		return asTime
	case within(14, 22), within(27, 36), within(50, 58):
		return asDate
	}
	return asNumber
}

var (
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
)

func shownByCode(code string) shown {
	code = strings.ToLower(code)
	switch bare := literals.ReplaceAllString(code, ""); {
	case elapsed.MatchString(code):
		return asTime
	case strings.Contains(bare, "#"), strings.Contains(bare, "0") && !strings.Contains(bare, "s.0"):
		return asNumber
	case strings.ContainsAny(bare, "yd"):
		return asDate
	case strings.ContainsAny(bare, "hs"):
		return asTime
	case strings.Contains(bare, "m"):
		return asDate
	}
	return asNumber
}

// date writes a number of days in the ISO form, if that is what the style means by it.
func (s shown) date(days float64, from1904 bool) (string, bool) {
	const day, lastDay = 24 * 60 * 60, 2_958_465 // the end of 9999
	if s == asNumber || days < 0 || days >= lastDay+1 {
		return "", false
	}
	seconds := int64(math.Round(days * day))
	if s == asTime && days < 10_000 { // more is a moment whose day is not shown
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), true
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		seconds += day
	}
	layout := "2006-01-02T15:04:05"
	if seconds%day == 0 {
		layout = time.DateOnly
	}
	return time.Unix(epoch.Unix()+seconds, 0).UTC().Format(layout), true
}
