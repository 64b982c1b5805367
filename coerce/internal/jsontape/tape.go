package jsontape

import (
	"bytes"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A TypeSet is a set of JSON types. A value has exactly one.
type TypeSet uint8

// The JSON types.
const (
	NullType TypeSet = 1 << iota
	BooleanType
	IntegerType  // a number literal without a point or an exponent
	FractionType // a number literal with a point or an exponent
	StringType
	ArrayType
	ObjectType

	NumberTypes    = IntegerType | FractionType
	ContainerTypes = ArrayType | ObjectType
	AllTypes       = ObjectType<<1 - 1
)

// A Value is one immutable JSON value on a tape. An edit creates a new value that shares the unchanged children.
type Value struct {
	// Start and End are the offsets of the JSON text. For a rebuilt container, which has no text, they are the range
	// of its dropped properties in Tape.values.
	Start, End int32
	// first and Count are the range of the children in Tape.values. An object has alternating names and values.
	// For a string, first is escapedString or 0, which keeps a Value at 24 bytes.
	first, Count int32
	Edits        EditSet
	Kind         TypeSet
	QuoteLayers  uint8 // the number of quote layers that were removed to obtain the value
	IsWrapped    bool  // already wrapped in an array by a repair
	Rebuilt      bool
}

// escapedString marks a string that contains a backslash.
const escapedString = 1

func (v *Value) hasEscapes() bool { return v.Kind == StringType && v.first == escapedString }

// A Tape stores tokenized JSON values, so that each union branch can inspect them without parsing again. Values
// contain offsets, not pointers, so a reused tape does not allocate.
type Tape struct {
	source  []byte // the input, followed by the text that edits generate
	values  []Value
	pending []Value // the children of containers that are still being built

	MaxValues int
	Trusted   bool // the tape stores a schema, to which the input limits do not apply
	reader    bytes.Buffer
	decoder   jsontext.Decoder
}

// ResetForReuse empties t, and reports whether its buffers are small enough to pool.
func (t *Tape) ResetForReuse() bool {
	size := len(t.source) + len(t.values)
	t.source, t.values = t.source[:0], t.values[:0]
	return size <= maxPooledBytes
}

// IsLargerThan reports whether t stores more than byteCount bytes of text or more than valueCount values.
func (t *Tape) IsLargerThan(byteCount, valueCount int) bool {
	return len(t.source) > byteCount || len(t.values)+len(t.pending) > valueCount
}

// commitPending moves t.pending[base:] to t.values.
func (t *Tape) commitPending(base int) (first, count int32) {
	first, count = int32(len(t.values)), int32(len(t.pending)-base)
	t.reserveCapacity(int(count))
	t.values = append(t.values, t.pending[base:]...)
	t.pending = t.pending[:base]
	return first, count
}

// AddValue stores v on the tape.
func (t *Tape) AddValue(v Value) *Value {
	t.reserveCapacity(1)
	t.values = append(t.values, v)
	return &t.values[len(t.values)-1]
}

// reserveCapacity doubles the capacity of t.values when it is full; append alone would copy a large slice many times.
func (t *Tape) reserveCapacity(n int) {
	if len(t.values)+n > cap(t.values) {
		t.values = slices.Grow(t.values, max(n, len(t.values)))
	}
}

// GetRaw returns the JSON text of a value that is not rebuilt.
func (t *Tape) GetRaw(v *Value) []byte { return t.source[v.Start:v.End] }

// GetStringBytes returns the unescaped content of a string.
func (t *Tape) GetStringBytes(v *Value) []byte {
	if v.hasEscapes() {
		return t.unescapeString(v)
	}
	return t.source[v.Start+1 : v.End-1]
}

func (t *Tape) unescapeString(v *Value) []byte {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, v.End-v.Start), t.GetRaw(v)) // the tokenizer has validated it
	return text
}

// GetChildren returns the items of an array, or the alternating names and values of an object.
func (t *Tape) GetChildren(v *Value) []Value {
	return t.values[v.first : v.first+v.Count]
}

// GetChild returns the i-th item of an array, or the value of the i-th property of an object.
func (t *Tape) GetChild(v *Value, i int) *Value {
	if v.Kind == ObjectType {
		i = 2*i + 1
	}
	return &t.GetChildren(v)[i]
}

// GetItems returns the items of v, or nil if v is nil or not an array.
func (t *Tape) GetItems(v *Value) []Value {
	if v == nil || v.Kind != ArrayType {
		return nil
	}
	return t.GetChildren(v)
}

// IterateProperties yields the names and values of v, or nothing if v is nil or not an object.
func (t *Tape) IterateProperties(v *Value) iter.Seq2[*Value, *Value] {
	return func(yield func(name, propertyValue *Value) bool) {
		if v == nil || v.Kind != ObjectType {
			return
		}
		children := t.GetChildren(v)
		for i := 0; i < len(children); i += 2 {
			if !yield(&children[i], &children[i+1]) {
				return
			}
		}
	}
}

// GetProperty returns the value of the named property of v, or nil.
func (t *Tape) GetProperty(v *Value, name string) *Value {
	for key, propertyValue := range t.IterateProperties(v) {
		if string(t.GetStringBytes(key)) == name {
			return propertyValue
		}
	}
	return nil
}

// GetString returns the content of v, or "" if v is nil or not a string.
func (t *Tape) GetString(v *Value) string {
	if v == nil || v.Kind != StringType {
		return ""
	}
	return string(t.GetStringBytes(v))
}

// IsTrue reports whether v is the literal true; v may be nil.
func (t *Tape) IsTrue(v *Value) bool {
	return v != nil && v.Kind == BooleanType && t.GetRaw(v)[0] == 't'
}

// IsBlank reports whether text contains only JSON whitespace.
func IsBlank(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c != ' ' && c != '\n' && c != '\r' && c != '\t' })
}
