package audit

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// FindPasswordNames returns the sorted names of the properties, at any depth of a JSON Schema, that have format: password.
func FindPasswordNames(schema []byte) []string {
	finder := passwordFinder{names: map[string]bool{}, visitedRefs: map[[2]string]bool{}}
	if !bytes.Contains(schema, []byte(`"password"`)) || json.Unmarshal(schema, &finder.root) != nil {
		return nil
	}
	finder.visitSchema(finder.root, "")
	return slices.Sorted(maps.Keys(finder.names))
}

type passwordFinder struct {
	root  any
	names map[string]bool
	// visitedRefs holds pairs of a reference and a property name.
	visitedRefs map[[2]string]bool
}

// visitSchema searches a schema, or an array of schemas, that describes the property propertyName or its items.
func (f *passwordFinder) visitSchema(schema any, propertyName string) {
	branches, _ := schema.([]any)
	for _, branch := range branches {
		f.visitSchema(branch, propertyName)
	}
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		switch text, _ := value.(string); keyword {
		case "format":
			if text == "password" && propertyName != "" {
				f.names[propertyName] = true
			}
		case "$ref":
			if key := [2]string{text, propertyName}; !f.visitedRefs[key] {
				f.visitedRefs[key] = true
				f.visitSchema(f.resolveRef(text), propertyName)
			}
		case "properties":
			properties, _ := value.(map[string]any)
			for name, property := range properties {
				f.visitSchema(property, name)
			}
		case "allOf", "anyOf", "oneOf", "then", "else", "items", "prefixItems", "additionalProperties":
			f.visitSchema(value, propertyName)
		}
	}
}

// resolveRef returns nil unless ref is a JSON pointer through the objects of the root schema.
func (f *passwordFinder) resolveRef(ref string) any {
	target := f.root
	_, pointer, _ := strings.Cut(ref, "#")
	for name := range jsontext.Pointer(pointer).Tokens() {
		object, _ := target.(map[string]any)
		target = object[name]
	}
	return target
}

// formatNamePattern returns a regular expression for name, with any hyphens and underscores, since coercion repairs those.
func formatNamePattern(name string) string {
	var characters []string
	for _, character := range name {
		if character != '-' && character != '_' {
			characters = append(characters, regexp.QuoteMeta(string(character)))
		}
	}
	if len(characters) == 0 {
		return regexp.QuoteMeta(name)
	}
	return `(?:\b|^|["'])` + strings.Join(characters, `[-_]?`)
}
