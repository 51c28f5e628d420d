package builtins

import (
	"encoding/hex"
	neturl "net/url"
	"strings"

	"github.com/dop251/goja"
	"github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding/unicode"
)

func urlHost(vm *goja.Runtime) host {
	// Forms escape ~ and leave * alone; package net/url does the opposite.
	toForm := strings.NewReplacer("~", "%7E", "%2A", "*")
	return host{
		"parseURL": func(input string, base ...string) any {
			parsed, err := parseURL(input, base)
			if err != nil {
				return nil
			}
			return map[string]any{
				"get": func(part string) string { return urlPart(parsed, part) },
				"set": func(part, value string) { parsed = setURLPart(parsed, part, value) },
			}
		},
		"parseQuery": func(query string) goja.Value {
			var pairs []any
			for pair := range strings.SplitSeq(strings.TrimPrefix(query, "?"), "&") {
				if name, value, _ := strings.Cut(pair, "="); pair != "" {
					pairs = append(pairs, vm.NewArray(decodeQuery(name), decodeQuery(value)))
				}
			}
			return vm.NewArray(pairs...)
		},
		"encodeQuery": func(text string) string { return toForm.Replace(neturl.QueryEscape(text)) },
	}
}

func parseURL(input string, base []string) (*url.Url, error) {
	if len(base) == 0 {
		return url.Parse(input)
	}
	parsed, err := url.Parse(base[0])
	if err != nil {
		return nil, err
	}
	return parsed.Parse(input)
}

func urlPart(u *url.Url, part string) string {
	switch part {
	case "protocol":
		return u.Protocol()
	case "username":
		return u.Username()
	case "password":
		return u.Password()
	case "host":
		return u.Host()
	case "hostname":
		return u.Hostname()
	case "port":
		return u.Port()
	case "pathname":
		return u.Pathname()
	case "search":
		return u.Search()
	case "hash":
		return u.Hash()
	}
	return u.Href(false)
}

func setURLPart(u *url.Url, part, value string) *url.Url {
	setters := map[string]func(string){
		"protocol": u.SetProtocol, "username": u.SetUsername, "password": u.SetPassword, "host": u.SetHost,
		"hostname": u.SetHostname, "port": u.SetPort, "pathname": u.SetPathname, "search": u.SetSearch, "hash": u.SetHash,
	}
	if set, ok := setters[part]; ok {
		set(value)
	} else if replaced, err := url.Parse(value); err == nil {
		return replaced
	}
	return u
}

// decodeQuery keeps a stray % as it is, where package net/url gives up.
func decodeQuery(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c = decoded[0]
				i += 2
			}
		}
		out = append(out, c)
	}
	out, _ = unicode.UTF8.NewDecoder().Bytes(out) // it replaces what is invalid
	return string(out)
}
