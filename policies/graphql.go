package policies

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A request past any of these limits is not parsed, and so may mutate.
const (
	MaxGraphQLSize  = 256 * KiB // the body and the query string together
	MaxGraphQLDepth = 64        // nested brackets, in a document or in the JSON around it
	MaxGraphQLBatch = 100       // documents in one request
)

// graphQLCall is one document, with the name of the operation to run from it.
type graphQLCall struct {
	document, operationName string
}

// ReadGraphQL says whether a request to a GraphQL endpoint can only query.
// Servers differ on where they look for a document and on which of two they
// prefer, so it answers PureQuery only for the forms that all of them read
// alike, and only if no operation in the request is anything but a query.
func ReadGraphQL(method, rawQuery string, header map[string][]string, body []byte) Operation {
	if Size(len(rawQuery)+len(body)) > MaxGraphQLSize || graphQLHeadersMislead(header) {
		return MayMutate
	}
	params, err := url.ParseQuery(rawQuery)
	if err != nil {
		return MayMutate
	}
	var calls []graphQLCall
	switch {
	case (method == "GET" || method == "HEAD") && len(body) == 0:
		calls = graphQLCallsInURL(params)
	case method == "POST" && len(params) == 0:
		calls = graphQLCallsInBody(graphQLMediaType(header), body)
	}
	if len(calls) == 0 || slices.ContainsFunc(calls, graphQLCall.mayMutate) {
		return MayMutate
	}
	return PureQuery
}

// graphQLHeadersMislead reports a header that changes how the body is read, or
// that can name a stored document to run in its place.
func graphQLHeadersMislead(header map[string][]string) bool {
	for name := range header {
		name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
		for _, part := range []string{
			"content-encoding", "transfer-encoding", "http-method", "method-override",
			"persisted", "operation-id", "document-id", "doc-id", "query-id", "query-hash",
		} {
			if strings.Contains(name, part) {
				return true
			}
		}
	}
	return false
}

// graphQLMediaType is the body's type, or "" if it is stated twice or is not in UTF-8.
func graphQLMediaType(header map[string][]string) string {
	var stated []string
	for name, values := range header {
		// CGI gateways give Content_Type the same name as Content-Type.
		if strings.EqualFold(strings.ReplaceAll(name, "_", "-"), "Content-Type") {
			stated = append(stated, values...)
		}
	}
	if len(stated) == 0 {
		return "text/plain"
	}
	if len(stated) != 1 || strings.ContainsAny(stated[0], "*,") {
		return ""
	}
	mediaType, params, err := mime.ParseMediaType(stated[0])
	if err != nil {
		return ""
	}
	for name, value := range params {
		if name != "charset" || !strings.EqualFold(value, "utf-8") {
			return ""
		}
	}
	return mediaType
}

func graphQLCallsInURL(params url.Values) []graphQLCall {
	for name, values := range params {
		known := slices.Contains([]string{"query", "operationName", "variables"}, name) ||
			name == "extensions" && graphQLExtensionsAreInert([]byte(values[0]))
		if len(values) != 1 || !known {
			return nil
		}
	}
	return []graphQLCall{{params.Get("query"), params.Get("operationName")}}
}

func graphQLCallsInBody(mediaType string, body []byte) []graphQLCall {
	switch {
	case mediaType == "application/graphql":
		return []graphQLCall{{document: string(body)}}
	case !graphQLReadsAsJSON(mediaType, body) || !graphQLJSONIsSound(body):
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	if decoder.PeekKind() == '[' {
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
	}
	var calls []graphQLCall
	for len(calls) == 0 || (decoder.StackDepth() > 0 && decoder.PeekKind() != ']') {
		call, ok := readGraphQLCall(decoder)
		if !ok || len(calls) == MaxGraphQLBatch {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// graphQLReadsAsJSON also takes the types that clients give a body by default.
// A server may read those as a form, but without an equals sign it finds no field.
func graphQLReadsAsJSON(mediaType string, body []byte) bool {
	if mediaType == "text/plain" || mediaType == "application/x-www-form-urlencoded" {
		return !bytes.Contains(body, []byte("="))
	}
	return mediaType == "application/json"
}

// graphQLExtensionsAreInert reports whether extensions at most name the client,
// as Apollo's do. Any other may name a stored document.
func graphQLExtensionsAreInert(text []byte) bool {
	var extensions map[string]jsontext.Value
	if !graphQLJSONIsSound(text) || json.Unmarshal(text, &extensions) != nil {
		return false
	}
	delete(extensions, "clientLibrary")
	return len(extensions) == 0
}

// graphQLJSONIsSound reports whether body is one shallow JSON value, in valid
// UTF-8 and with no name twice in an object.
func graphQLJSONIsSound(body []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	for {
		if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() > MaxGraphQLDepth {
			return false
		}
		if decoder.StackDepth() == 0 {
			_, err := decoder.ReadToken()
			return errors.Is(err, io.EOF)
		}
	}
}

// readGraphQLCall reads one request object. It compares names as they are
// spelt, since servers fold case and escapes in different ways.
func readGraphQLCall(decoder *jsontext.Decoder) (call graphQLCall, ok bool) {
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return call, false
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadValue()
		if err != nil {
			return call, false
		}
		switch string(name) {
		case `"query"`:
			call.document, ok = readGraphQLString(decoder)
		case `"operationName"`:
			call.operationName, ok = readGraphQLString(decoder)
		case `"variables"`:
			kind := decoder.PeekKind()
			ok = (kind == '{' || kind == '"' || kind == 'n') && decoder.SkipValue() == nil
		case `"extensions"`:
			extensions, err := decoder.ReadValue()
			ok = err == nil && graphQLExtensionsAreInert(extensions)
		default:
			ok = false
		}
		if !ok {
			return call, false
		}
	}
	_, err := decoder.ReadToken()
	return call, err == nil
}

// readGraphQLString reads a string, or null as an empty one.
func readGraphQLString(decoder *jsontext.Decoder) (string, bool) {
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() == '"' {
		return token.String(), true
	}
	return "", err == nil && token.Kind() == 'n'
}
