package binding

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A fixedProperty is a fixed argument inside a non-flat body: a union of objects, or an array of objects.
type fixedProperty struct {
	Name   string
	Value  []byte
	Schema *schema.Conjunction
}

// ListFixedNames returns the sorted keys of c.FixedValues.
func (c *Config) ListFixedNames() []string {
	if len(c.FixedValues) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(c.FixedValues))
}

// FindFixedName returns the key of c.FixedValues that applies to b, or "".
func (c *Config) FindFixedName(b *Binding) string {
	for _, name := range []string{b.Name, b.WireName} {
		if _, ok := c.FixedValues[name]; ok {
			return name
		}
	}
	if b.In == InHeader && len(c.FixedValues) > 0 {
		for _, name := range c.ListFixedNames() {
			if strings.EqualFold(name, b.WireName) {
				return name
			}
		}
	}
	return ""
}

func (c *Config) applyFixedValues(set *schema.Set, l *Layout) {
	l.FixedNames, l.FixedBodyProperties = c.ListFixedNames(), c.findFixedProperties(set, l.Body)
	if l.FixedBodyProperties != nil {
		l.Bindings[len(l.Bindings)-1].FixedProperties = l.ListFixedPropertyNames()
	}
	for i := range l.Bindings {
		b := &l.Bindings[i]
		name := c.FindFixedName(b)
		// A fixed value is never sent for a readOnly property.
		if name == "" || b.IsReadOnly {
			b.IsDiscarded = name != ""
			continue
		}
		b.FixedValue = encodeFixedValue(set, c.FixedValues[name], set.ResolveSchema(b.Schema))
		l.Protected = append(l.Protected, b.Argument)
		if b.In == InBody {
			l.Body.IsRequired = true
		}
	}
}

// encodeFixedValue converts text to JSON of the type of v: a string, else parsed JSON, else the only item of an array.
func encodeFixedValue(set *schema.Set, text string, v *schema.Merged) []byte {
	if v.Types.ContainsAll(schema.TypeString) {
		return jsonenc.AppendString(nil, text)
	}
	raw := jsontext.Value(text)
	if raw.Compact() == nil && v.Types.ContainsAll(schema.GetJSONType(raw)) {
		return raw
	}
	if v.Types.IsOnly(schema.TypeArray) {
		if items := set.ResolveItems(v); !items.Types.IsOnly(schema.TypeArray) && !strings.HasPrefix(text, "[") {
			return slices.Concat([]byte("["), encodeFixedValue(set, text, items), []byte("]"))
		}
	}
	return jsonenc.AppendString(nil, text)
}

// findFixedProperties returns the fixed, writable properties of a non-flat body.
func (c *Config) findFixedProperties(set *schema.Set, b *Body) (properties []fixedProperty) {
	if b == nil || b.IsFlat || b.BaseType == mediatype.JSONPatch && b.Merged.Types.IsOnly(schema.TypeArray) || len(c.FixedValues) == 0 {
		return nil
	}
	parts := set.ListBranchesAndItems(b.Merged)
	for _, name := range c.ListFixedNames() {
		var declared *schema.Property
		for _, part := range parts {
			f := set.MergeProperties(part).FindProperty(name)
			if f != nil && !set.IsReadOnlyProperty(part, name) && (declared == nil || declared.IsUndeclared) {
				declared = f
			}
		}
		if declared != nil {
			value := encodeFixedValue(set, c.FixedValues[name], set.ResolveSchema(declared.Schema))
			properties = append(properties, fixedProperty{name, value, declared.Schema})
		}
	}
	return properties
}

// FindUnenforceableProperty returns the name of a fixed property that cannot be added to every body, or "". That applies to
// opaque text, and to a union with a branch that forbids the property.
func (c *Config) FindUnenforceableProperty(set *schema.Set, b *Body) string {
	for _, fixed := range c.findFixedProperties(set, b) {
		forbidsProperty := func(part *schema.Merged) bool {
			return part.IsClosed && set.CollectDeclaredProperties(part).FindProperty(fixed.Name) == nil &&
				set.MergeProperties(b.Merged).FindProperty(fixed.Name) == nil
		}
		if !b.Kind.IsStructured() || slices.ContainsFunc(set.ListBranchesAndItems(b.Merged), forbidsProperty) {
			return fixed.Name
		}
	}
	return ""
}

// ListFixedPropertyNames returns the names of l.FixedBodyProperties.
func (l *Layout) ListFixedPropertyNames() (names []string) {
	for _, fixed := range l.FixedBodyProperties {
		names = append(names, fixed.Name)
	}
	return names
}

// IsFixedName ignores case, as some backends do.
func (l *Layout) IsFixedName(name string) bool {
	return slices.ContainsFunc(l.FixedNames, func(fixedName string) bool { return strings.EqualFold(fixedName, name) })
}
