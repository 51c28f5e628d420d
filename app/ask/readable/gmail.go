package readable

import (
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// Action is what a request does with a mail.
type Action string

// The actions.
const (
	Send  Action = "Send a mail"
	Draft Action = "Save a draft"
	Store Action = "Store a mail" // in the mailbox, as if it had been received
)

// The host is not looked at, since a second account or a stand-in has another.
var gmailPath = regexp.MustCompile(`/gmail/v1/users/[^/]+/(messages(?:/send|/import)?|drafts(?:/[^/]+)?)/?$`)

func mailAction(r guard.ShownRequest) Action {
	_, path, _ := SplitURL(r.URL)
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	found := gmailPath.FindStringSubmatch(strings.ToLower(path))
	switch {
	case found == nil || r.Method != "POST" && r.Method != "PUT":
		return ""
	case strings.HasSuffix(found[1], "/send"):
		return Send
	case strings.HasPrefix(found[1], "drafts"):
		return Draft
	}
	return Store
}

// Gmail reads a request that hands a mail to Gmail's API, and returns nil for any other.
func Gmail(r guard.ShownRequest) *Mail {
	action := mailAction(r)
	if action == "" {
		return nil
	}
	message, rest, err := unwrap(r)
	m := &Mail{Action: action}
	if err == nil {
		err = m.read(message)
	}
	if err != nil {
		m = &Mail{Action: action, Problem: err.Error()}
		if !strings.Contains(r.Body, message) {
			m.add(say.Text("The mail's source, decoded"), strings.ReplaceAll(message, "\r\n", "\n"))
		}
		return m
	}
	m.add(say.Text("Sent with the mail"), rest)
	return m
}

func header(r guard.ShownRequest, name string) string {
	var values []string
	for have, text := range r.Headers {
		if strings.EqualFold(have, name) {
			values = append(values, text)
		}
	}
	return strings.Join(values, ", ")
}

func contentType(r guard.ShownRequest) (mediaType string, parameters map[string]string) {
	mediaType, parameters, err := mime.ParseMediaType(header(r, "Content-Type"))
	if err != nil {
		return "", nil
	}
	return mediaType, parameters
}

// unwrap returns the message in a request, and whatever else its body holds.
func unwrap(r guard.ShownRequest) (message, rest string, err error) {
	switch mediaType, parameters := contentType(r); {
	case r.BodyBinary:
		return "", "", errors.New("it is not text")
	case header(r, "Content-Range") != "" || header(r, "Content-Transfer-Encoding") != "":
		return "", "", errors.New("it is sent in pieces or encoded")
	case strings.HasPrefix(mediaType, "message/"):
		return r.Body, "", nil
	case mediaType == "multipart/related":
		return unwrapUpload(r.Body, parameters["boundary"])
	}
	body, ok := parseJSON(r.Body)
	if !ok {
		return "", "", errors.New("it is neither a message nor JSON that can be read")
	}
	raws, err := takeRaw(body)
	switch {
	case err != nil:
		return "", "", err
	case len(raws) == 0:
		return "", "", errors.New("the mail is not in this request; it may be a draft that was saved earlier")
	case len(raws) > 1:
		return "", "", errors.New("it holds more than one mail")
	}
	text := strings.NewReplacer("+", "-", "/", "_").Replace(strings.TrimRight(raws[0], "="))
	decoded, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil {
		return "", "", errors.New(`its "raw" is not base64`)
	}
	if len(body.items) > 0 {
		rest = body.String()
	}
	return string(decoded), rest, nil
}

// takeRaw removes `raw` and `message.raw` from a body, and returns them.
func takeRaw(v *value) (raws []string, err error) {
	if v.kind != '{' {
		return nil, nil
	}
	seen := map[string]bool{}
	var kept []*value
	for _, item := range v.items {
		name := item.name()
		folded := strings.ToLower(strings.ToUpper(name))
		if seen[folded] || name != folded && (folded == "raw" || folded == "message") {
			return nil, fmt.Errorf("the key %.40q is repeated or in another case", name)
		}
		seen[folded] = true
		switch {
		case folded == "payload":
			return nil, errors.New(`it has a "payload", which may be another mail`)
		case name == "raw" && item.kind == '"':
			raws = append(raws, unquote(item.raw))
			continue
		case name == "message" && v.key == "":
			inner, err := takeRaw(item)
			if err != nil {
				return nil, err
			}
			if raws = append(raws, inner...); len(inner) > 0 && len(item.items) == 0 {
				continue
			}
		}
		kept = append(kept, item)
	}
	v.items = kept
	return raws, nil
}

func unwrapUpload(body, boundary string) (message, rest string, err error) {
	texts, outside, err := splitParts(body, boundary)
	if err != nil {
		return "", "", err
	}
	if len(texts) != 2 || outside != "" {
		return "", "", errors.New("the upload is not just a description and a message")
	}
	var parts [2]part
	for i, text := range texts {
		if parts[i], err = parsePart(text); err != nil {
			return "", "", err
		}
		if len(parts[i].headers) != 1 {
			return "", "", errors.New("a part of the upload has headers other than its type")
		}
	}
	description, ok := parseJSON(parts[0].body)
	if !ok || !strings.HasPrefix(parts[1].mediaType, "message/") {
		return "", "", errors.New("the upload is not just a description and a message")
	}
	if raws, err := takeRaw(description); err != nil || len(raws) > 0 {
		return "", "", errors.New("the upload's description may hold another mail")
	}
	types := slices.Concat(parts[0].headers, parts[1].headers)
	return parts[1].body, description.String() + "\n" + listHeaders(types), nil
}
