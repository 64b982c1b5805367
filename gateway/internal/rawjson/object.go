package rawjson

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// An Object is a JSON object whose properties keep their order and their bytes. Its methods return modified copies. For
// a duplicate name, they use the first property.
type Object []Property

// ParseObject returns the properties of object.
func ParseObject(object []byte) Object { return slices.Collect(IterateProperties(object)) }

// NewObject returns an Object with one property.
func NewObject(name string, value []byte) Object { return Object{{QuoteString(name), value}} }

// GetValue returns nil if the property is absent.
func (o Object) GetValue(name string) jsontext.Value {
	if i := o.findIndex(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

func (o Object) findIndex(name string) int {
	return slices.IndexFunc(o, func(property Property) bool { return property.HasName(name) })
}

// WithProperty replaces the value of a property, or appends the property if it is absent.
func (o Object) WithProperty(name string, value []byte) Object {
	i := o.findIndex(name)
	if i < 0 {
		return append(slices.Clip(o), Property{QuoteString(name), value})
	}
	o = slices.Clone(o)
	o[i].Value = value
	return o
}

// WithDefault appends a property if it is absent.
func (o Object) WithDefault(name string, value []byte) Object {
	if o.findIndex(name) >= 0 {
		return o
	}
	return o.WithProperty(name, value)
}

// WithoutProperties omits the named properties.
func (o Object) WithoutProperties(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(property Property) bool { return slices.ContainsFunc(names, property.HasName) })
}

// SelectProperties keeps only the named properties.
func (o Object) SelectProperties(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(property Property) bool { return !slices.ContainsFunc(names, property.HasName) })
}

// EditProperty applies change to the object value of a property, if the property exists.
func (o Object) EditProperty(name string, change func(Object) Object) Object {
	if value := o.GetValue(name); value != nil {
		return o.WithProperty(name, change(ParseObject(value)).EncodeJSON())
	}
	return o
}

// EncodeJSON returns the object without whitespace between its properties.
func (o Object) EncodeJSON() jsontext.Value {
	size := len("{}")
	for _, property := range o {
		size += len(property.Name) + len(property.Value) + len(":,")
	}
	encoded := append(make([]byte, 0, size), '{')
	for i, property := range o {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(append(append(encoded, property.Name...), ':'), property.Value...)
	}
	return append(encoded, '}')
}
