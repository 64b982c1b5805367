package schemaref

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// LoadDocuments parses schema and, if load is not nil, every document that it references.
func LoadDocuments(schema []byte, load func(string) ([]byte, error)) (Registry, Location, error) {
	x := resourceIndexer{documents: Registry{}, load: load}
	root, err := x.addDocument(&url.URL{}, schema)
	for i := 0; err == nil && i < len(x.pendingURIs); i++ {
		_, err = x.loadResource(x.pendingURIs[i])
	}
	return x.documents, root, errors.Join(err, x.err)
}

// A resourceIndexer collects the resources, anchors and external references of documents.
type resourceIndexer struct {
	documents   Registry
	load        func(string) ([]byte, error)
	pendingURIs []*url.URL
	err         error
}

func (x *resourceIndexer) loadResource(uri *url.URL) (*Resource, error) {
	if known := x.documents[uri.String()]; known != nil || IsMetaschema(uri) {
		return known, nil
	}
	text, err := x.load(uri.String())
	if err == nil {
		_, err = x.addDocument(uri, text)
	}
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", uri, err)
	}
	return x.documents[uri.String()], nil
}

func (x *resourceIndexer) addDocument(uri *url.URL, text []byte) (Location, error) {
	doc := &Document{Tape: jsontape.Tape{Trusted: true}, embedded: map[int32]*Resource{}, propertyIndexes: map[int32]map[string]*jsontape.Value{}}
	root, err := doc.ParseJSON(text, 0)
	if err != nil {
		return Location{}, fmt.Errorf("invalid JSON: %w", err)
	}
	if root.Kind&(jsontape.ObjectType|jsontape.BooleanType) == 0 {
		return Location{}, errors.New("a schema must be an object or a boolean")
	}
	r := &Resource{Document: doc, uri: uri, root: root}
	x.documents[uri.String()] = r
	x.readDialect(r)
	x.indexSchema(r, root)
	return Location{r, root}, nil
}

func (x *resourceIndexer) readDialect(r *Resource) {
	dialect := r.GetString(r.GetProperty(r.root, "$schema"))
	if dialect == "" {
		return
	}
	r.IsLegacy = strings.Contains(dialect, "json-schema.org/draft-0")
	uri, _ := r.SplitRef(dialect)
	if uri == nil || x.load == nil {
		return
	}
	meta, err := x.loadResource(uri)
	if x.err = errors.Join(x.err, err); meta == nil {
		return
	}
	vocabularies := meta.GetProperty(meta.root, "$vocabulary")
	r.NoValidation = vocabularies != nil
	for name := range meta.IterateProperties(vocabularies) {
		r.NoValidation = r.NoValidation && !strings.HasSuffix(meta.GetString(name), "/vocab/validation")
	}
}

// indexSchema visits the schema v and its subschemas, but not data such as enum values.
func (x *resourceIndexer) indexSchema(r *Resource, v *jsontape.Value) {
	if id := r.GetProperty(v, "$id"); id != nil && (!r.IsLegacy || r.GetProperty(v, "$ref") == nil) {
		r = x.registerID(r, v, r.GetString(id))
	}
	for name, propertyValue := range r.IterateProperties(v) {
		switch string(r.GetStringBytes(name)) {
		case "$dynamicAnchor":
			setAnchor(&r.dynamicAnchors, r.GetString(propertyValue), v)
			fallthrough
		case "$anchor":
			setAnchor(&r.anchors, r.GetString(propertyValue), v)
		case "$ref", "$dynamicRef":
			if x.load != nil {
				x.enqueueRef(r, r.GetString(propertyValue))
			}
		case "$defs", "definitions", "properties", "patternProperties", "dependentSchemas", "dependencies":
			for _, schema := range r.IterateProperties(propertyValue) {
				x.indexSchema(r, schema)
			}
		case "allOf", "anyOf", "oneOf", "prefixItems", "items", "additionalItems", "unevaluatedItems", "contains",
			"additionalProperties", "unevaluatedProperties", "propertyNames", "not", "if", "then", "else":
			x.indexSchema(r, propertyValue)
			for i := range r.GetItems(propertyValue) {
				x.indexSchema(r, r.GetChild(propertyValue, i))
			}
		}
	}
}

func (x *resourceIndexer) enqueueRef(r *Resource, ref string) {
	if uri, _ := r.SplitRef(ref); uri != nil {
		x.pendingURIs = append(x.pendingURIs, uri)
	}
}

// registerID registers the schema v under its $id and returns its enclosing resource.
func (x *resourceIndexer) registerID(r *Resource, v *jsontape.Value, id string) *Resource {
	uri, anchor := r.SplitRef(id)
	if uri != nil {
		if v != r.root {
			r = &Resource{Document: r.Document, uri: uri, root: v, IsLegacy: r.IsLegacy, NoValidation: r.NoValidation}
			r.embedded[v.Start] = r
			x.readDialect(r)
		}
		r.uri = uri
		if x.documents[uri.String()] == nil {
			x.documents[uri.String()] = r
		}
	}
	setAnchor(&r.anchors, anchor, v) // draft-07 declares an anchor as "$id": "#name"
	return r
}

func setAnchor(anchors *map[string]*jsontape.Value, name string, schema *jsontape.Value) {
	if name == "" {
		return
	}
	if *anchors == nil {
		*anchors = map[string]*jsontape.Value{}
	}
	(*anchors)[name] = schema
}
