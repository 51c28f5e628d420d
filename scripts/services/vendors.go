package main

import (
	"cmp"
	"slices"
	"strings"
)

// vendor lists the operations in one file of a description.
type vendor func(root node) []operation

var vendors = map[string]vendor{
	"gmail": gmail, "github": github, "wildberries": wildberries, "yandex-market": yandexMarket,
	"ozon-seller": ozon, "ozon-performance": ozon,
}

func github(root node) []operation {
	return openAPI(root, func(op *operation, item, source node) {
		op.read, op.origin = op.method == "GET", serverOf(source, item)
		op.words = strings.Replace(op.words, "pulls", "pull requests", 1)
	})
}

// wildberriesAreas spells out the x-category values that run words together.
var wildberriesAreas = map[string]string{
	"advert": "advertising campaigns", "buyerchat": "buyer chat", "commonapi": "general", "all": "general",
	"content": "product cards", "contentanalytics": "analytics reports", "discountsandprices": "prices and discounts",
	"marketplace": "order fulfilment", "questionsandfeedback": "reviews and questions", "usermanagement": "users",
}

func wildberries(root node) []operation {
	return openAPI(root, func(op *operation, item, source node) {
		op.read, op.origin = source.get("x-readonly-method").isTrue(), serverOf(source, item, root)
		area := source.get("x-category").text()
		op.words = cmp.Or(wildberriesAreas[area], wordsOf(area)) // the ids, where there are any, only repeat the paths
	})
}

func yandexMarket(root node) []operation {
	return openAPI(root, func(op *operation, _, source node) {
		op.read = anyEndsWith(source.get("x-auth-scopes"), ":read-only")
	})
}

// ozon marks no reads. Some of its descriptions name a second path that answers in JSON.
func ozon(root node) []operation {
	var inJSON []operation
	operations := openAPI(root, func(op *operation, _, source node) {
		if strings.Contains(source.get("description").text(), "`"+op.path+"/json`") {
			inJSON = append(inJSON, operation{method: op.method, path: op.path + "/json", words: op.words, params: op.params})
		}
	})
	return append(operations, inJSON...)
}

func anyEndsWith(list node, suffix string) bool {
	return slices.ContainsFunc(list.texts(), func(text string) bool { return strings.HasSuffix(text, suffix) })
}

// gmail reads a Google discovery document.
func gmail(root node) []operation { return discover(root, root) }

func discover(root, resource node) []operation {
	var operations []operation
	for _, name := range resource.get("methods").keys() {
		source := resource.get("methods", name)
		var inURL []string
		for _, p := range source.get("parameters").keys() {
			inURL = append(inURL, marked(p, source.get("parameters", p, "required").isTrue() || source.get("parameters", p, "location").text() == "path"))
		}
		op := operation{
			method: source.get("httpMethod").text(), path: "/" + source.get("path").text(),
			words:  wordsOf(strings.TrimPrefix(source.get("id").text(), "gmail.users.")),
			params: joinParams(inURL, fieldsOf(root.get("schemas", source.get("request", "$ref").text()), 0)),
		}
		// watch and stop take a read-only scope too, yet change where notices go.
		op.read = op.method == "GET" && anyEndsWith(source.get("scopes"), ".readonly")
		operations = append(operations, op)
		for _, protocol := range source.get("mediaUpload", "protocols").keys() {
			path := source.get("mediaUpload", "protocols", protocol, "path").text()
			operations = append(operations, operation{method: op.method, path: path, words: op.words + ", as a " + protocol + " upload", params: joinParams(append(inURL, "uploadType"), nil)})
		}
	}
	for _, name := range resource.get("resources").keys() {
		operations = append(operations, discover(root, resource.get("resources", name))...)
	}
	return operations
}
