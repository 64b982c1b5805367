package engine

import (
	"math/big"

	"github.com/dop251/goja"
	"github.com/tidwall/gjson"
)

// minLazyBytes is the size of JSON from which objects are [lazyObject] values. An ordinary object takes several times
// the CPU and memory, but it supports Object.freeze, accessors and symbol keys.
const minLazyBytes = 256 << 10

// decodeJSON converts valid JSON to a JavaScript value, in which an integer beyond 2^53 is a BigInt. "" is null.
func decodeJSON(runtime *goja.Runtime, text string) goja.Value {
	decoder := &valueDecoder{runtime: runtime, isLazy: len(text) >= minLazyBytes}
	return decoder.decodeValue(gjson.Parse(text))
}

type valueDecoder struct {
	runtime *goja.Runtime
	isLazy  bool
	// buffer is reused to collect the properties of a lazyObject, which then allocates them once.
	buffer []lazyProperty
}

func (d *valueDecoder) decodeValue(value gjson.Result) goja.Value {
	switch {
	case value.Type == gjson.String:
		return d.runtime.ToValue(value.Str)
	case value.Type == gjson.Number:
		return d.decodeNumber(value)
	case value.IsBool():
		return d.runtime.ToValue(value.Bool())
	case value.IsArray():
		return d.decodeArray(value)
	case value.IsObject() && d.isLazy:
		return d.runtime.NewDynamicObject(&lazyObject{decoder: d, source: value.Raw})
	case value.IsObject():
		return d.decodeObject(value)
	}
	return goja.Null()
}

func (d *valueDecoder) decodeNumber(number gjson.Result) goja.Value {
	if number.Num > maxSafeInteger || number.Num < -maxSafeInteger {
		if integer, isInteger := new(big.Int).SetString(number.Raw, 10); isInteger {
			return d.runtime.ToValue(integer)
		}
	}
	return d.runtime.ToValue(number.Num)
}

func (d *valueDecoder) decodeArray(array gjson.Result) goja.Value {
	items := make([]any, 0, 8)
	for _, item := range array.ForEach {
		items = append(items, d.decodeValue(item))
	}
	return d.runtime.NewArray(items...)
}

func (d *valueDecoder) decodeObject(source gjson.Result) goja.Value {
	object := d.runtime.NewObject()
	for name, value := range source.ForEach {
		// Unlike Set, this creates an own property for the name "__proto__". It cannot fail on a new object.
		_ = object.DefineDataProperty(name.Str, d.decodeValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	}
	return object
}
