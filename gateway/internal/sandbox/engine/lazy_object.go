package engine

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/tidwall/gjson"
)

// maxUnindexedProperties is the size up to which a linear search is cheaper than building a map.
const maxUnindexedProperties = 64

// A lazyObject is a mutable JSON object that decodes a property when it is first read. It implements
// [goja.DynamicObject].
type lazyObject struct {
	decoder    *valueDecoder
	source     string // "" once properties is set
	properties []lazyProperty
	indexes    map[string]int // nil up to maxUnindexedProperties
}

// A lazyProperty with neither source nor value has been deleted.
type lazyProperty struct {
	name, source string
	value        goja.Value
}

func (p lazyProperty) isPresent() bool { return p.source != "" || p.value != nil }

func (o *lazyObject) parseSource() {
	if o.source == "" {
		return
	}
	source := gjson.Parse(o.source)
	o.source, o.properties = "", o.decoder.buffer[:0]
	for name, value := range source.ForEach {
		o.putProperty(lazyProperty{name: name.Str, source: value.Raw})
	}
	o.decoder.buffer, o.properties = o.properties, slices.Clone(o.properties)
}

// findProperty returns nil if the property is absent.
func (o *lazyObject) findProperty(name string) *lazyProperty {
	o.parseSource()
	if o.indexes != nil {
		if index, isFound := o.indexes[name]; isFound && o.properties[index].isPresent() {
			return &o.properties[index]
		}
		return nil
	}
	for i := range o.properties {
		if property := &o.properties[i]; property.name == name && property.isPresent() {
			return property
		}
	}
	return nil
}

func (o *lazyObject) putProperty(property lazyProperty) {
	if existing := o.findProperty(property.name); existing != nil {
		*existing = property
		return
	}
	o.properties = append(o.properties, property)
	if o.indexes != nil {
		o.indexes[property.name] = len(o.properties) - 1
	} else if len(o.properties) > maxUnindexedProperties {
		o.indexes = map[string]int{}
		for i, p := range o.properties {
			o.indexes[p.name] = i
		}
	}
}

func (o *lazyObject) Get(name string) goja.Value {
	property := o.findProperty(name)
	if property == nil {
		return nil
	}
	if property.value == nil {
		property.value = o.decoder.decodeValue(gjson.Parse(property.source))
	}
	return property.value
}

func (o *lazyObject) Set(name string, value goja.Value) bool {
	o.putProperty(lazyProperty{name: name, value: cmp.Or(value, goja.Undefined())})
	return true
}

func (o *lazyObject) Has(name string) bool { return o.findProperty(name) != nil }

func (o *lazyObject) Delete(name string) bool {
	if property := o.findProperty(name); property != nil {
		*property = lazyProperty{name: name}
	}
	return true
}

// Keys returns JavaScript's order: array indexes ascending, then other names by insertion.
func (o *lazyObject) Keys() []string {
	o.parseSource()
	names := make([]string, 0, len(o.properties))
	for _, property := range o.properties {
		if property.isPresent() {
			names = append(names, property.name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(parseArrayIndex(a), parseArrayIndex(b)) })
	return names
}

// parseArrayIndex returns math.MaxUint32 if name is not a canonical array index.
func parseArrayIndex(name string) uint64 {
	if name == "" || name[0] < '0' || name[0] > '9' || name[0] == '0' && name != "0" {
		return math.MaxUint32
	}
	index, err := strconv.ParseUint(name, 10, 32)
	if err != nil {
		return math.MaxUint32
	}
	return index
}
