package profile

import (
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// schemaForm selects a transformation of the advertised input schema.
type schemaForm uint8

const (
	defaultForm   schemaForm = iota
	relaxedForm              // for a client that validates arguments; see relaxSchema
	describedForm            // for a client that drops constraints and bounds the size; see fitSchema
)

// AdaptSchema returns an advertised input schema in the client's form. It does not modify schema.
func (p Profile) AdaptSchema(schema []byte) []byte {
	switch p.schemaForm {
	case relaxedForm:
		return relaxSchema(schema)
	case describedForm:
		return fitSchema(schema, p.maxSchemaBytes)
	default:
		return schema
	}
}

// A SchemaCache memoizes [Profile.AdaptSchema] for a set of tools that does not change. Its zero value is empty, and it is
// safe for concurrent use.
type SchemaCache struct{ schemas sync.Map }

type schemaKey struct {
	toolName string
	form     schemaForm
	maxBytes int
}

// AdaptSchema is [Profile.AdaptSchema] for the input schema of the named tool.
func (c *SchemaCache) AdaptSchema(p Profile, toolName string, schema []byte) []byte {
	if p.schemaForm == defaultForm {
		return schema
	}
	key := schemaKey{toolName, p.schemaForm, p.maxSchemaBytes}
	adapted, isCached := c.schemas.Load(key)
	if !isCached {
		adapted = p.AdaptSchema(schema)
		c.schemas.Store(key, adapted)
	}
	return adapted.([]byte)
}

// ValidatesArguments reports whether the client rejects a call that violates the advertised schema.
func (p Profile) ValidatesArguments() bool { return p.schemaForm == relaxedForm }

// constraintKeywords restrict a value without changing its type or structure.
var constraintKeywords = []string{
	"format", "pattern", "minLength", "maxLength", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
}

// extractKeywords removes the named keywords from schema, and returns them as phrases such as "minimum: 1".
func extractKeywords(schema rawjson.Object, names []string) (rest rawjson.Object, phrases []string) {
	for _, keyword := range schema {
		name := rawjson.DecodeString(keyword.Name)
		if !slices.Contains(names, name) {
			rest = append(rest, keyword)
			continue
		}
		value := string(keyword.Value)
		if name == "format" || name == "pattern" {
			value = rawjson.FormatScalar(keyword.Value)
		}
		phrases = append(phrases, name+": "+value)
	}
	return rest, phrases
}

func getDescription(schema rawjson.Object) string {
	return rawjson.DecodeString(schema.GetValue("description"))
}

// withDescription sets the description of schema to text, followed by phrases in parentheses.
func withDescription(schema rawjson.Object, text string, phrases []string) rawjson.Object {
	if len(phrases) > 0 {
		text = strings.TrimSpace(text + " (" + strings.Join(phrases, "; ") + ")")
	}
	if text == "" {
		return schema.WithoutProperties("description")
	}
	return schema.WithProperty("description", rawjson.QuoteString(text))
}

// A subschemaMapper converts one subschema. isChild is set if the subschema applies to a property or item of the
// value, and not to the value itself.
type subschemaMapper func(subschema rawjson.Object, isChild bool) rawjson.Object

// mapSubschemas converts the direct subschemas of schema, other than conditions and boolean schemas.
func mapSubschemas(schema rawjson.Object, convert subschemaMapper) rawjson.Object {
	schema = slices.Clone(schema)
	for i, keyword := range schema {
		switch name := rawjson.DecodeString(keyword.Name); name {
		case "properties", "patternProperties", "$defs", "definitions":
			members := rawjson.ParseObject(keyword.Value)
			for j := range members {
				members[j].Value = convert.mapValue(members[j].Value, name != "$defs" && name != "definitions")
			}
			schema[i].Value = members.EncodeJSON()
		case "items", "prefixItems", "additionalProperties":
			schema[i].Value = convert.mapValue(keyword.Value, true)
		case "anyOf", "oneOf", "allOf":
			schema[i].Value = convert.mapValue(keyword.Value, false)
		}
	}
	return schema
}

// mapValue converts a schema, or each schema of an array.
func (convert subschemaMapper) mapValue(value jsontext.Value, isChild bool) jsontext.Value {
	switch value.Kind() {
	case '{':
		return convert(rawjson.ParseObject(value), isChild).EncodeJSON()
	case '[':
		var items [][]byte
		for item := range rawjson.IterateItems(value) {
			items = append(items, convert.mapValue(item, isChild))
		}
		return rawjson.EncodeArray(items...)
	default:
		return value
	}
}
