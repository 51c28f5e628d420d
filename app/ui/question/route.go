package question

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ask/readable"
	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// A route is a method and an origin, and the requests that share them.
type route struct {
	method, origin string
	path           string // empty unless they share that too
	write          bool
	count          int
}

const (
	maxRoutes   = 3
	methodWidth = 64
	minPath     = 30
	routeLeft   = cardLeft + 78
	routeWidth  = cardWidth - 78 - 44
)

func routesOf(q guard.Question) (routes []route) {
	if q.Human != nil {
		return []route{{method: say.Text("Goes to"), origin: plain.Line(q.Human.Origin), count: 1}}
	}
	for _, r := range q.Requests {
		origin, path, _ := readable.SplitURL(r.URL)
		next := route{short(r.Method), plain.Line(origin), short(path), r.Write, 1}
		i := slices.IndexFunc(routes, func(r route) bool { return r.method == next.method && r.origin == next.origin })
		if i < 0 {
			routes = append(routes, next)
			continue
		}
		routes[i].count++
		routes[i].write = routes[i].write || r.Write
		if routes[i].path != next.path {
			routes[i].path = ""
		}
	}
	return routes
}

// split returns the scheme and as much of the host's end as fits, and whether that is all of it.
func (r route) split() (scheme, host string, whole bool) {
	at := 0
	if before, _, ok := strings.Cut(r.origin, "://"); ok && (before == "https" || before == "http") {
		at = len(before + "://")
	}
	scheme = r.origin[:at]
	host = hostFont.tail(r.origin[at:], routeWidth-addressFont.width(scheme))
	return scheme, host, scheme+host == r.origin
}

// isWhole reports whether the figure has all of the method, the origin and the path.
func (r route) isWhole() bool {
	scheme, host, whole := r.split()
	room := routeWidth - addressFont.width(scheme) - hostFont.width(host)
	return whole && headingFont.width(r.method) <= methodWidth && room > minPath && addressFont.width(r.path) < room-1 &&
		!strings.ContainsFunc(r.path, func(c rune) bool { return c > unicode.MaxASCII }) // only the box keeps any script in order
}

// leaveOut drops the request's first line, if that only repeats the route.
func (r route) leaveOut(passages []passage) []passage {
	for i, p := range passages {
		if first, rest, _ := strings.Cut(p.Text, "\n"); p.Label == say.Text("Request") && first == r.method+" "+r.path {
			if rest == "" {
				return slices.Delete(passages, i, i+1)
			}
			p.Text = rest
			passages[i] = newPassage(p.Section)
			break
		}
	}
	return passages
}

// showsOrigin reports whether the routes' figure has all of an origin.
func showsOrigin(routes []route, origin string) bool {
	if len(routes) > maxRoutes {
		routes = routes[:maxRoutes-1]
	}
	return slices.ContainsFunc(routes, func(r route) bool {
		_, _, whole := r.split()
		return whole && r.origin == origin
	})
}

func routesFigure(routes []route) figure {
	return list(len(routes), maxRoutes, func(p *pen, row int, y float32) {
		r, tone := routes[row], look.Neutral
		if r.method == "DELETE" {
			tone = look.Bad
		} else if r.write {
			tone = look.Caution
		}
		p.box(tone.Fill, 5, cardLeft, y+2, 68, 22)
		p.textAround(headingFont.in(tone.Text), headingFont.head(r.method, methodWidth), cardLeft+34, y+5)

		scheme, host, _ := r.split()
		x, schemeFont := float32(routeLeft), addressFont
		if scheme == "http://" {
			schemeFont = addressFont.in(theme.ColorNameError)
		}
		p.text(schemeFont, scheme, x, y+2)
		x += addressFont.width(scheme)
		p.text(hostFont, host, x, y+2)
		x += hostFont.width(host)
		if room := routeLeft + routeWidth - x; room > minPath {
			p.text(addressFont, addressFont.head(r.path, room), x, y+2)
		}
		if r.count > 1 {
			p.textBefore(strongFont, fmt.Sprintf("×%d", r.count), cardLeft+cardWidth, y+4)
		}
	})
}
