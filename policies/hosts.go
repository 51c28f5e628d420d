package policies

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Hosts lists the hosts that may be at a private or loopback address. One with
// no port stands for all its ports. The zero value holds none.
type Hosts struct {
	list []string
	set  map[site]bool
}

// Strings returns the hosts' canonical spellings, in the file's order.
func (h Hosts) Strings() []string { return slices.Clone(h.list) }

func (h *Hosts) add(text string) error {
	text = strings.TrimSpace(text)
	if _, rest, found := strings.Cut(text, "://"); found {
		return fmt.Errorf("it takes no scheme or path; write %s", quote(cutAtAny(rest, "/")))
	}
	if strings.Contains(text, "/") {
		return errors.New("it takes no path or address range; list each host, or use *.corp.example")
	}
	if strings.Count(text, ":") > 1 && text[0] != '[' {
		text = "[" + text + "]"
	}
	s, err := parseSite(text, anyPort)
	if err != nil {
		return err
	}
	if s.host == "*" {
		return errors.New("* would open the whole private network; list each host, or use *.corp.example")
	}
	if h.set == nil {
		h.set = map[site]bool{}
	}
	h.list = append(h.list, s.spell(anyPort))
	for _, alias := range s.aliases() {
		h.set[alias] = true
	}
	return nil
}

// aliases lists the sites that an internal entry stands for.
func (s site) aliases() []site {
	if s.host == "localhost" {
		return []site{s, {"127.0.0.1", s.port}, {"::1", s.port}}
	}
	return []site{s}
}

func (h Hosts) contains(u *URL) bool {
	if len(h.set) == 0 {
		return false
	}
	for s := range sitesOf(u) {
		if h.set[s] {
			return true
		}
	}
	return false
}
