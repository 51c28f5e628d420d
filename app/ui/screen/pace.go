package screen

import "time"

const (
	shortestRest = 200 * time.Millisecond
	longestRest  = time.Second
)

// pace is the rest between two readings of a screen. It grows while each has something new: nobody
// can read a list that never stands still, and Fyne keeps a picture of every text it has drawn for a minute.
type pace struct {
	rest  time.Duration
	drawn time.Time
}

func (p *pace) drew(now time.Time) {
	if now.Sub(p.drawn) > p.rest+longestRest {
		p.rest = shortestRest
	} else {
		p.rest = min(p.rest+shortestRest/2, longestRest)
	}
	p.drawn = now
}
