//go:build e2e && corpus

package e2e

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const maxOptionalProperties = 4

var stringsByFormat = map[string]string{
	"date": "2030-06-15", "date-time": "2030-06-15T12:30:00Z", "time": "12:30:00Z", "duration": "PT5M",
	"uuid": "00000000-0000-4000-8000-000000000001", "email": "user@example.com", "uri": "https://example.com/",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
}

// compileInputSchema validates an advertised schema against the metaschema, with a library that the gateway does not use.
func compileInputSchema(document any) (*jsonschema.Schema, error) {
	const location = "urn:input-schema"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return regexp.MustCompile(`[^\s\S]`), nil // ECMAScript syntax that RE2 lacks matches no sample
	})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// sampleArguments are two encodings of one call. In quoted, each argument whose declared type is not string is JSON
// text. quoted is nil if there is no such argument.
type sampleArguments struct{ typed, quoted map[string]any }

// generateArguments returns false if it finds no arguments that satisfy schema.
func generateArguments(schema *jsonschema.Schema) (arguments sampleArguments, ok bool) {
	if arguments.typed, ok = generateObject(schema); !ok || schema.Validate(arguments.typed) != nil {
		return arguments, false
	}
	for name, value := range arguments.typed {
		if typeName := getTypeName(schema.Properties[name]); typeName == "" || typeName == "string" {
			continue
		}
		if arguments.quoted == nil {
			arguments.quoted = maps.Clone(arguments.typed)
		}
		text, _ := json.Marshal(value) // generated values are JSON types
		arguments.quoted[name] = string(text)
	}
	return arguments, true
}

func getTypeName(schema *jsonschema.Schema) string {
	if schema.Types == nil {
		return ""
	}
	return schema.Types.ToStrings()[0]
}

// generateValue returns the first candidate that satisfies schema.
func generateValue(schema *jsonschema.Schema) (any, bool) {
	// A pattern that a client would reject is advertised as text, which the validator cannot check.
	if schema == nil || strings.Contains(schema.Description, "Must match /") {
		return nil, false
	}
	for _, candidate := range listCandidates(schema) {
		if schema.Validate(candidate) == nil {
			return candidate, true
		}
	}
	return nil, false
}

func listCandidates(schema *jsonschema.Schema) (candidates []any) {
	if schema.Enum != nil {
		return schema.Enum.Values
	}
	for _, branch := range schema.AnyOf {
		if value, ok := generateValue(branch); ok {
			candidates = append(candidates, value)
		}
	}
	switch getTypeName(schema) {
	case "object":
		if object, ok := generateObject(schema); ok {
			candidates = append(candidates, object)
		}
	case "array":
		if item, ok := generateValue(schema.Items2020); ok {
			candidates = append(candidates, []any{item}, []any{item, item})
		}
	case "integer", "number":
		candidates = append(candidates, 2.5, 2, 1, 0, 100, 2030)
	case "boolean":
		candidates = append(candidates, true)
	default:
		if schema.Format != nil && stringsByFormat[schema.Format.Name] != "" {
			return []any{stringsByFormat[schema.Format.Name]}
		}
		candidates = append(candidates, "text", "US", "USD", "1234", strings.Repeat("abcd", 8))
	}
	return candidates
}

// generateObject sets the required properties, and the first optional ones that are numbers or booleans.
func generateObject(schema *jsonschema.Schema) (map[string]any, bool) {
	object := map[string]any{}
	for _, name := range schema.Required {
		value, ok := generateValue(schema.Properties[name])
		if !ok {
			return nil, false
		}
		object[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if len(object) == len(schema.Required)+maxOptionalProperties {
			break
		}
		property := schema.Properties[name]
		if name == "_pages" || !slices.Contains([]string{"integer", "number", "boolean"}, getTypeName(property)) {
			continue
		}
		if value, ok := generateValue(property); ok {
			object[name] = value
		}
	}
	return object, true
}
