package pagination

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// maxNestedDepth allows a path such as query.paging.offset.
const maxNestedDepth = 2

// A nestedObject is an object in the body of a read, whose properties select the page in place of top-level arguments.
type nestedObject struct {
	path       []string
	properties gjson.Result // the "properties" of its schema
	arguments  []openapi.Argument
}

// MaySelectPage reports whether an argument of that name probably selects a page, itself or with one of its properties.
func MaySelectPage(wireName string) bool {
	return isPositionArgument(wireName) || isPaginationObjectName(wireName)
}

func isPaginationObjectName(name string) bool {
	return slices.Contains([]string{"page", "paging", "pagination", "pageinfo", "pagerequest", "pageable"}, normalizeName(name))
}

// listArguments returns the arguments among which to search for a position and a page size.
func (f *pageFinder) listArguments() []openapi.Argument {
	if nested := f.getNestedObject(); nested != nil {
		return nested.arguments
	}
	return f.operation.Arguments()
}

// getSentValue returns the value that the call has for an argument from listArguments, or nil.
func (f *pageFinder) getSentValue(argument openapi.Argument) jsontext.Value {
	if nested := f.getNestedObject(); nested != nil {
		return rawjson.LookupPath(rawjson.LookupPath(f.arguments, nested.path...), argument.Name)
	}
	return rawjson.LookupPath(f.arguments, argument.Name)
}

func (f *pageFinder) getNestedObject() *nestedObject {
	if !f.isNestedObjectKnown {
		f.nestedObject, f.isNestedObjectKnown = f.findNestedObject(), true
	}
	return f.nestedObject
}

// findNestedObject returns nil if a top-level argument selects the page, or if there is not exactly one candidate.
func (f *pageFinder) findNestedObject() *nestedObject {
	arguments := f.operation.Arguments()
	if f.response.IsWrite || !slices.ContainsFunc(arguments, func(a openapi.Argument) bool { return a.In == "body" }) {
		return nil
	}
	schemas := gjson.GetBytes(f.getInputSchema(), "properties").Map()
	var candidates []*nestedObject
	for _, argument := range arguments {
		switch schema := schemas[argument.Name]; {
		case getSchemaType([]byte(schema.Raw)) != "object" && isPaginationName(normalizeName(argument.WireName)):
			return nil
		case argument.In == "body":
			candidates = appendNestedObjects(candidates, []string{argument.Name}, schema)
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// appendNestedObjects appends each object at or below path that has a position. It must also have a page size or a name such as
// paging, because a filter's "from" or "after" is not a position.
func appendNestedObjects(objects []*nestedObject, path []string, schema gjson.Result) []*nestedObject {
	object := &nestedObject{path: path, properties: schema.Get("properties")}
	hasPosition, isPaginated := false, isPaginationObjectName(path[len(path)-1])
	object.properties.ForEach(func(key, child gjson.Result) bool {
		if getSchemaType([]byte(child.Raw)) != "object" {
			object.arguments = append(object.arguments, openapi.Argument{Name: key.Str, WireName: key.Str, In: "body"})
			hasPosition = hasPosition || isPositionArgument(key.Str)
			isPaginated = isPaginated || slices.Contains(pageSizeNames, normalizeName(key.Str))
		} else if len(path) < maxNestedDepth {
			objects = appendNestedObjects(objects, append(slices.Clone(path), key.Str), child)
		}
		return true
	})
	if hasPosition && isPaginated {
		objects = append(objects, object)
	}
	return objects
}

// setPath returns object, which may be absent or null, with value at path.
func setPath(object jsontext.Value, path []string, value jsontext.Value) jsontext.Value {
	if len(path) == 0 {
		return value
	}
	properties := rawjson.ParseObject(object)
	return properties.WithProperty(path[0], setPath(properties.GetValue(path[0]), path[1:], value)).EncodeJSON()
}
