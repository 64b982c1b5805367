package schemaref

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A Document is one parsed schema file.
type Document struct {
	jsontape.Tape
	embedded        map[int32]*Resource                  // the subschemas with an $id, by their offset
	propertyIndexes map[int32]map[string]*jsontape.Value // property indexes of large objects, by the object's offset
}

// lookUpProperty is GetProperty with an index for large objects such as $defs. It is not safe for concurrent use.
func (d *Document) lookUpProperty(v *jsontape.Value, name string) *jsontape.Value {
	const minIndexedCount = 64
	if v.Count < minIndexedCount {
		return d.GetProperty(v, name)
	}
	index := d.propertyIndexes[v.Start]
	if index == nil {
		index = map[string]*jsontape.Value{}
		for key, propertyValue := range d.IterateProperties(v) {
			index[d.GetString(key)] = cmp.Or(index[d.GetString(key)], propertyValue)
		}
		d.propertyIndexes[v.Start] = index
	}
	return index[name]
}

// A Resource is a schema with its own URI, which is the base URI of the references inside it.
type Resource struct {
	*Document
	uri            *url.URL
	root           *jsontape.Value
	anchors        map[string]*jsontape.Value
	dynamicAnchors map[string]*jsontape.Value

	IsLegacy     bool // draft-07 or older, where the siblings of $ref are ignored
	NoValidation bool // its metaschema omits the validation vocabulary
}

// A Location is a schema and its enclosing resource.
type Location struct {
	*Resource
	Schema *jsontape.Value
}

// A Registry maps URIs to resources. The map is immutable after loading.
type Registry map[string]*Resource

// SplitRef returns the absolute URI of ref, which is nil for r itself, and its fragment.
func (r *Resource) SplitRef(ref string) (uri *url.URL, fragment string) {
	address, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	if address == "" {
		return nil, fragment
	}
	uri, err := r.uri.Parse(address)
	if err != nil {
		uri = &url.URL{Opaque: address}
	}
	return uri, fragment
}

// ResolveRef returns the target of ref, relative to r.
func (d Registry) ResolveRef(r *Resource, ref string) (loc Location, ok bool) {
	uri, fragment := r.SplitRef(ref)
	if uri != nil {
		r = d[uri.String()]
	}
	if r == nil || ref == "" {
		return loc, false
	}
	if fragment != "" && fragment[0] != '/' {
		return Location{r, r.anchors[fragment]}, r.anchors[fragment] != nil
	}
	loc = Location{r, r.root}
	for token := range jsontext.Pointer(fragment).Tokens() {
		next := loc.lookUpProperty(loc.Schema, token)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(loc.GetItems(loc.Schema)) {
			next = loc.GetChild(loc.Schema, i)
		}
		if next == nil {
			return loc, false
		}
		loc = loc.LocateChild(next)
	}
	return loc, true
}

// LocateChild returns the location of a direct child of loc.
func (loc Location) LocateChild(v *jsontape.Value) Location {
	if r := loc.embedded[v.Start]; r != nil {
		return Location{r, v}
	}
	return Location{loc.Resource, v}
}

// IsMetaschema reports whether uri identifies a standard metaschema, which is never loaded.
func IsMetaschema(uri *url.URL) bool { return uri.Host == "json-schema.org" }
