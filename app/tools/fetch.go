package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"mime"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/gate"
)

var fetchTool = handle(newTool(Info{
	Name:  "fetch",
	Title: "Send one HTTP request",
	Description: "Sends one HTTP request and returns {status, headers, body}. With `service`, Gatehouse adds that service's credential, " +
		"which you never see, and `url` may be a path. The policy decides each request; a write may wait for the person's approval. " +
		"For several requests, or to reduce a large reply, use run_script.",
	Hints: Hints{Destructive: true, OpenWorld: true},
},
	param{"url", text, required, "An absolute URL, or a path such as /v1/orders when `service` is given."},
	param{"method", text, optional, "GET by default."},
	param{"headers", object, optional, "Header names and values."},
	param{"body", textOrJSON, optional, "The request's body."},
	param{"service", text, optional, "A service from list_access."},
	param{"save_as", text, optional, "A file name. A successful reply's body is saved under downloads/ in place of being returned."},
), runFetch, recordFetch)

type fetchArgs struct {
	URL     string                     `json:"url"`
	Method  string                     `json:"method"`
	Headers map[string]json.RawMessage `json:"headers"`
	Body    json.RawMessage            `json:"body"`
	Service string                     `json:"service"`
	SaveAs  string                     `json:"save_as"`
}

type replyHead struct {
	Status  int               `json:"status"`
	URL     string            `json:"url,omitempty"` // where redirects led
	Headers map[string]string `json:"headers"`
}

type fetchResult struct {
	replyHead
	// Encoding is "base64" if the body is not text.
	Encoding string `json:"encoding,omitempty"`
	Body     string `json:"body"`
}

func runFetch(ctx context.Context, env *Env, args fetchArgs) Result {
	request, err := args.request()
	if err != nil {
		return Failure(err)
	}
	if args.SaveAs != "" {
		return fetchFile(ctx, env, request, args.SaveAs)
	}
	reply, err := env.Gate.Do(ctx, request)
	if err != nil {
		return Failure(err)
	}
	return replyWithBody(reply)
}

// fetchFile makes a successful reply's body a download. A name that the policy
// refuses is refused before anything is sent.
func fetchFile(ctx context.Context, env *Env, request gate.Request, name string) Result {
	download, err := env.Files.Expect(name, request.URL)
	if err != nil {
		return Failure(err)
	}
	request.Sink = download
	reply, err := env.Gate.Do(ctx, request)
	switch {
	case err != nil && download.Begun():
		download.Abandon(err)
		return Failure(err)
	case err != nil:
		return Failure(err)
	case !reply.Sunk:
		return replyWithBody(reply)
	}
	file, err := download.Finish(ctx)
	if err != nil {
		refusal := fault.From(err, fault.Denied)
		return Failure(refusal.Reworded("%s (the request itself did arrive, and was answered with status %d)", refusal.Message, reply.Status))
	}
	return Success(struct {
		replyHead
		files.File
	}{headOf(reply), file})
}

func headOf(reply *gate.Reply) replyHead {
	head := replyHead{Status: reply.Status, Headers: make(map[string]string, len(reply.Header))}
	if reply.Redirected {
		head.URL = reply.URL
	}
	for name, values := range reply.Header {
		head.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return head
}

func replyWithBody(reply *gate.Reply) Result {
	defer reply.Release()
	result := fetchResult{replyHead: headOf(reply)}
	var isText bool
	if result.Body, isText = asText(reply.Body, reply.Header.Get("Content-Type")); !isText {
		result.Body, result.Encoding = base64.StdEncoding.EncodeToString(reply.Body), "base64"
	}
	return Success(result)
}

func (a fetchArgs) request() (gate.Request, error) {
	request := gate.Request{Service: a.Service, Method: a.Method, URL: a.URL, Body: []byte(unquote(a.Body))}
	if request.Method == "" {
		request.Method = "GET"
	}
	for _, name := range sortedKeys(a.Headers) {
		value := a.Headers[name]
		if strings.ContainsAny(string(value[:1]), "{[n") {
			return request, fault.New(fault.Invalid, "the value of the header %.80q must be a string", name)
		}
		request.Header = append(request.Header, [2]string{name, unquote(value)})
	}
	typed := slices.ContainsFunc(request.Header, func(h [2]string) bool { return strings.EqualFold(h[0], "Content-Type") })
	if body := bytes.TrimSpace(request.Body); len(body) > 0 && !typed {
		contentType := "text/plain;charset=UTF-8"
		if (body[0] == '{' || body[0] == '[') && json.Valid(body) {
			contentType = "application/json"
		}
		request.Header = append(request.Header, [2]string{"Content-Type", contentType})
	}
	return request, nil
}

// unquote returns the contents of a JSON string, and any other value as it is written.
func unquote(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}

// asText decodes a body by its charset, and reports whether it is text at all.
func asText(body []byte, contentType string) (string, bool) {
	_, params, _ := mime.ParseMediaType(contentType)
	if encoding, err := htmlindex.Get(params["charset"]); err == nil {
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	if !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 {
		return "", false
	}
	return strings.TrimPrefix(string(body), "\ufeff"), true
}

// recordFetch leaves the rest of the URL, which may hold secrets, to the request's own row.
func recordFetch(env *Env, args fetchArgs) any {
	var host string
	if given, err := url.Parse(env.Guard.Mask(args.URL)); err == nil {
		host = given.Host
	}
	return struct {
		Method  string   `json:"method"`
		Host    string   `json:"host,omitempty"`
		Service string   `json:"service,omitempty"`
		Headers []string `json:"headers,omitempty"`
		SaveAs  string   `json:"save_as,omitempty"`
	}{plain.Clip(env.Guard.Mask(cmp.Or(args.Method, "GET")), 20), plain.Clip(env.Guard.Mask(host), 300), plain.Clip(args.Service, 100), headerNames(args.Headers), recordedPath(env, args.SaveAs)}
}

func headerNames(headers map[string]json.RawMessage) []string {
	const most = 50
	names := sortedKeys(headers)
	names = names[:min(len(names), most)]
	for i, name := range names {
		names[i] = plain.Clip(name, 100)
	}
	return names
}
