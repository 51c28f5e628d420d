// Package openapi proposes a service file from an OpenAPI 3 or Swagger 2
// document. The document is outside text: it is read within fixed limits, and
// no file or URL that it names is opened.
package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

// MaxSize is the size of the largest document, in bytes.
const MaxSize = 32 << 20

// ErrTooLarge is the error for a document of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB; import a part of the API, or a form of it that keeps its $refs", MaxSize>>20)

// Proposal is a service file, with what a person should know before using it.
type Proposal struct {
	File     []byte
	Service  *policies.Service // File, as it loads
	Warnings []string          // each is one line of plain text
}

// Import proposes the file of the service name. origin, unless it is empty,
// stands in for all the document's servers; a path in it replaces their base path.
func Import(data []byte, name, origin string) (*Proposal, error) {
	tree, err := decode(data)
	if err != nil {
		return nil, err
	}
	doc := &document{tree: tree}
	api, err := readAPI(doc, origin)
	if doc.err != nil {
		return nil, doc.err // anything else would be its echo
	}
	if err != nil {
		return nil, err
	}
	file := api.render()
	service, err := policies.ParseService(name, name+".toml", file, nil)
	if err != nil {
		return nil, fmt.Errorf("it makes a service file that cannot be loaded; import a part of the API: %w", err)
	}
	return &Proposal{File: file, Service: service, Warnings: doc.warnings}, nil
}

// api is all that a service file takes from a document.
type api struct {
	title           string
	origins         []string
	operations      []*operation
	reads, eachTime []entry
	writes          []entry
	auth            string // the body of [auth]
	warnings        []string
}

func readAPI(doc *document, origin string) (*api, error) {
	root := doc.root()
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	servers, err := readServers(root, origin)
	if err != nil {
		return nil, err
	}
	a := &api{title: oneLine(root.get("info").get("title").text(), 80)}
	if a.operations, err = readOperations(root, servers); err != nil {
		return nil, err
	}
	if a.origins, err = originsOf(doc, a.operations); err != nil {
		return nil, err
	}
	a.sortIntoLists(doc)
	a.auth = chooseAuth(root, a.operations, a.origins[0])
	a.warnings = doc.warnings
	return a, nil
}

func checkVersion(root node) error {
	openapi, swagger := root.get("openapi").text(), root.get("swagger").text()
	switch {
	case openapi == "3" || strings.HasPrefix(openapi, "3."), swagger == "2" || swagger == "2.0":
		return nil
	case openapi+swagger != "":
		return fmt.Errorf("its version is %q; convert it to OpenAPI 3 or Swagger 2", oneLine(openapi+swagger, 20))
	}
	return errors.New(`it is not an OpenAPI or Swagger document, which has "openapi" or "swagger" at its top; look for the API's openapi.json or openapi.yaml`)
}

// oneLine makes a short line of visible characters from the document's text.
func oneLine(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || !plain.Visible(r) {
			return ' '
		}
		return r
	}, plain.Prefix(text, 8*limit))
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
