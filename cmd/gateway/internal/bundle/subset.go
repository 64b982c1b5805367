package bundle

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A Selection names the operations that a bundle serves.
type Selection struct {
	Operations []*openapi.Operation
	// NamePrefix is the start of every tool name that the gateway derives from the name of the API.
	NamePrefix string
}

// hiddenOperation stands for an omitted operation whose route a path value must not reach.
const hiddenOperation = `{"x-mcp":false}`

// jsonObject builds a JSON object from encoded values, in order.
type jsonObject struct{ properties []byte }

func (o *jsonObject) addProperty(name string, value []byte) {
	if !o.isEmpty() {
		o.properties = append(o.properties, ',')
	}
	o.properties = append(append(append(o.properties, quoteJSON(name)...), ':'), value...)
}

func (o *jsonObject) addObject(name string, value *jsonObject) {
	if !value.isEmpty() {
		o.addProperty(name, value.encodeJSON())
	}
}

func (o *jsonObject) isEmpty() bool      { return len(o.properties) == 0 }
func (o *jsonObject) encodeJSON() []byte { return append(append([]byte{'{'}, o.properties...), '}') }

func quoteJSON(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 becomes U+FFFD
	return quoted
}

// subsetWriter writes a document with only the selected operations and what they use.
type subsetWriter struct {
	Selection
	byRoute    map[[2]string]*openapi.Operation // by method and path
	routes     routeSet
	usedTags   map[string]bool
	components *componentSet
}

// writeSubset returns the document as JSON, without the operations that are not selected.
func writeSubset(doc *normalize.Document, selection Selection) []byte {
	w := subsetWriter{selection, map[[2]string]*openapi.Operation{}, newRouteSet(selection.Operations), map[string]bool{}, newComponentSet(doc)}
	for _, operation := range selection.Operations {
		w.byRoute[[2]string{operation.Method, operation.Path}] = operation
		for _, tag := range operation.Tags {
			w.usedTags[tag] = true
		}
	}
	var root, paths jsonObject
	for path, item := range doc.Root().Get("paths").Members() {
		paths.addObject(path, w.writePathItem(path, item))
	}
	for name, property := range doc.Root().Members() {
		switch {
		case name == "paths":
			root.addProperty(name, paths.encodeJSON())
		case name == "components":
			root.addObject(name, w.components.writeUsed())
		case name == "tags":
			root.addProperty(name, w.writeUsedTags(property))
		case !strings.HasPrefix(name, "x-"): // an extension of the root may describe any operation
			root.addProperty(name, property.AppendJSON(nil))
		}
	}
	return root.encodeJSON()
}

func (w *subsetWriter) writePathItem(path string, item *normalize.Node) *jsonObject {
	var written, additional jsonObject
	var sharedKeys []string
	isServed := false
	for key, property := range item.Members() {
		switch key {
		case "get", "put", "post", "delete", "options", "head", "patch", "trace", "query":
			isServed = w.addOperation(&written, key, [2]string{strings.ToUpper(key), path}, property) || isServed
		case "additionalOperations":
			for method, operation := range property.Members() {
				isServed = w.addOperation(&additional, method, [2]string{method, path}, operation) || isServed
			}
		default:
			sharedKeys = append(sharedKeys, key)
		}
	}
	written.addObject("additionalOperations", &additional)
	if isServed {
		for _, key := range sharedKeys {
			written.addProperty(key, w.components.copyNode(item.Get(key)))
		}
	}
	return &written
}

// addOperation adds a selected operation to item. For any other, it adds hiddenOperation if the route is reachable.
func (w *subsetWriter) addOperation(item *jsonObject, key string, route [2]string, node *normalize.Node) (isServed bool) {
	operation := w.byRoute[route]
	if operation == nil {
		if w.routes.canReach(route[0], route[1]) {
			item.addProperty(key, []byte(hiddenOperation))
		}
		return false
	}
	var written jsonObject
	for name, property := range node.Members() {
		if name != "x-mcp" {
			written.addProperty(name, w.components.copyNode(property))
		}
	}
	written.addObject("x-mcp", w.writeExtension(operation, node.Get("x-mcp")))
	item.addObject(key, &written)
	return true
}

// writeExtension returns an x-mcp with the values that depend on omitted operations or on omitted flags.
func (w *subsetWriter) writeExtension(operation *openapi.Operation, original *normalize.Node) *jsonObject {
	var extension jsonObject
	extension.addProperty("name", quoteJSON(strings.TrimPrefix(operation.Name, w.NamePrefix)))
	extension.addProperty("hidden", []byte("false"))
	if operation.GetEffect() == openapi.EffectRead && !operation.Safe() && original.Get("readOnly") == nil {
		extension.addProperty("readOnly", []byte("true"))
	}
	for name, property := range original.Members() {
		if name != "name" && name != "hidden" {
			extension.addProperty(name, property.AppendJSON(nil))
		}
	}
	return &extension
}

func (w *subsetWriter) writeUsedTags(tags *normalize.Node) []byte {
	array := []byte{'['}
	for tag := range tags.Items() {
		if !w.usedTags[tag.Get("name").Text()] {
			continue
		}
		if len(array) > 1 {
			array = append(array, ',')
		}
		array = tag.AppendJSON(array)
	}
	return append(array, ']')
}
