package jsontape

import "bytes"

// EditSet is a set of flags that the caller defines. Each value stores its own, so a discarded edit has no effect.
type EditSet uint32

// ReplaceScalar returns the scalar with the given JSON encoding that replaces old.
func (t *Tape) ReplaceScalar(old *Value, edit EditSet, kind TypeSet, json []byte) *Value {
	v := t.AddValue(Value{Kind: kind, Edits: old.Edits | edit, QuoteLayers: old.QuoteLayers, IsWrapped: old.IsWrapped})
	v.Start, v.End = int32(len(t.source)), int32(len(t.source)+len(json))
	if kind == StringType && bytes.IndexByte(json, '\\') >= 0 {
		v.first = escapedString
	}
	t.source = append(t.source, json...)
	return v
}

// ReplaceWithString returns the string that replaces old.
func (t *Tape) ReplaceWithString(old *Value, edit EditSet, text []byte) *Value {
	var buffer [64]byte
	return t.ReplaceScalar(old, edit, StringType, AppendQuoted(buffer[:0], text))
}

// ReplaceWithCopy returns a copy of v that replaces old.
func (t *Tape) ReplaceWithCopy(old *Value, edit EditSet, v *Value) *Value {
	c := *v
	c.Edits |= old.Edits | edit
	c.IsWrapped = old.IsWrapped
	return t.AddValue(c)
}

// rebuildContainer replaces old with a container of t.pending[base:]. dropped contains the newly removed properties.
func (t *Tape) rebuildContainer(old *Value, kind TypeSet, base int, dropped []Value) *Value {
	v := Value{Kind: kind, Edits: old.Edits, QuoteLayers: old.QuoteLayers, IsWrapped: old.IsWrapped, Rebuilt: true}
	v.first, v.Count = t.commitPending(base)
	v.Start = int32(len(t.values))
	if old.Kind == kind {
		t.values = append(t.values, t.GetDropped(old)...)
	}
	t.values = append(t.values, dropped...)
	v.End = int32(len(t.values))
	return t.AddValue(v)
}

// NewContainer returns a container with the given children that replaces old.
func (t *Tape) NewContainer(old *Value, kind TypeSet, children ...Value) *Value {
	base := len(t.pending)
	t.pending = append(t.pending, children...)
	return t.rebuildContainer(old, kind, base, nil)
}

// GetDropped returns the properties that were removed from v, as alternating names and values.
func (t *Tape) GetDropped(v *Value) []Value {
	if !v.Rebuilt {
		return nil
	}
	return t.values[v.Start:v.End]
}

// MapItems returns the array v with change applied to each item, or v itself if no item changed.
func (t *Tape) MapItems(v *Value, change func(i int, item *Value) *Value) *Value {
	base, changed := len(t.pending), false
	items := t.GetChildren(v)
	for i := range items {
		item := change(i, &items[i])
		changed = changed || item != &items[i]
		t.pending = append(t.pending, *item)
	}
	if !changed {
		t.pending = t.pending[:base]
		return v
	}
	return t.rebuildContainer(v, ArrayType, base, nil)
}

// MapProperties is MapItems for an object. A property for which change returns nil is dropped, and its name is marked
// with the edit that classifyDrop returns for its value.
func (t *Tape) MapProperties(v *Value, classifyDrop func(*Value) EditSet, change func(i int, name, propertyValue *Value) *Value) *Value {
	base, changed := len(t.pending), false
	var dropped []Value
	children := t.GetChildren(v)
	for i := 0; i < len(children); i += 2 {
		name := children[i]
		propertyValue := change(i/2, &children[i], &children[i+1])
		changed = changed || propertyValue != &children[i+1]
		if propertyValue == nil {
			name.Edits = classifyDrop(&children[i+1])
			dropped = append(dropped, name, children[i+1])
		} else {
			t.pending = append(t.pending, name, *propertyValue)
		}
	}
	if !changed {
		t.pending = t.pending[:base]
		return v
	}
	return t.rebuildContainer(v, ObjectType, base, dropped)
}
