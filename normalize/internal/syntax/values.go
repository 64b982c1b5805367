package syntax

import "slices"

// MaxLinearSearchLength is the number of properties above which a map is faster than a linear search.
const MaxLinearSearchLength = 24

// ValueList is the properties of an object or the items of an array.
type ValueList []Value

// FindIndex returns the index of the property key, or -1.
func (l ValueList) FindIndex(key string) int {
	for i := range l {
		if l[i].Key == key {
			return i
		}
	}
	return -1
}

// HasKey reports whether the property key is present.
func (l ValueList) HasKey(key string) bool { return l.FindIndex(key) >= 0 }

// HasAnyKey reports whether any of keys is present.
func (l ValueList) HasAnyKey(keys ...string) bool { return slices.ContainsFunc(keys, l.HasKey) }

// GetProperty returns the property key, or a missing value.
func (l ValueList) GetProperty(key string) Value {
	if i := l.FindIndex(key); i >= 0 {
		return l[i]
	}
	return Value{}
}

// MapInPlace replaces each value with the result of f, and removes it if that is Missing.
func (l ValueList) MapInPlace(f func(Value) Value) ValueList {
	kept := l[:0]
	for _, v := range l {
		if v = f(v); v.IsPresent() {
			kept = append(kept, v)
		}
	}
	return kept
}

// RemoveMissing removes the values that are Missing.
func (l ValueList) RemoveMissing() ValueList {
	return slices.DeleteFunc(l, func(v Value) bool { return !v.IsPresent() })
}

// BuildIndex maps each key to its index.
func (l ValueList) BuildIndex() map[string]int {
	index := make(map[string]int, len(l))
	for i := range l {
		index[l[i].Key] = i
	}
	return index
}

// DeduplicateKeys keeps the last value of each key at the index of its first occurrence. It also returns the
// properties that repeat an earlier key.
func (l ValueList) DeduplicateKeys() (kept, duplicates ValueList) {
	var index map[string]int
	if len(l) > MaxLinearSearchLength {
		index = make(map[string]int, len(l))
	}
	kept = l[:0]
	for _, v := range l {
		i, seen := index[v.Key]
		if index == nil {
			i = kept.FindIndex(v.Key)
			seen = i >= 0
		} else if !seen {
			index[v.Key] = len(kept)
		}
		if seen {
			kept[i] = v
			duplicates = append(duplicates, v)
		} else {
			kept = append(kept, v)
		}
	}
	return kept, duplicates
}

// DeduplicateValues returns the distinct items, each with its JSON encoding as key.
func (l ValueList) DeduplicateValues() ValueList {
	l, _ = l.MapInPlace(func(v Value) Value { return v.WithKey(string(AppendJSON(nil, v))) }).DeduplicateKeys()
	return l
}

// MergeDefaults returns l followed by the properties of defaults whose keys l does not have.
func (l ValueList) MergeDefaults(defaults ValueList) ValueList {
	index := l.BuildIndex()
	for _, v := range defaults {
		if _, ok := index[v.Key]; !ok {
			l = append(l, v)
		}
	}
	return l
}

// SetProperty replaces the property that has v's key, or appends v.
func (l *ValueList) SetProperty(v Value) {
	if i := l.FindIndex(v.Key); i >= 0 {
		(*l)[i] = v
		return
	}
	*l = append(*l, v)
}

// AddIfAbsent appends v unless it is Missing or its key is present.
func (l *ValueList) AddIfAbsent(v Value) {
	if v.IsPresent() && !l.HasKey(v.Key) {
		*l = append(*l, v)
	}
}

// RemoveProperty removes the property key and returns it, or a missing value.
func (l *ValueList) RemoveProperty(key string) Value {
	i := l.FindIndex(key)
	if i < 0 {
		return Value{}
	}
	v := (*l)[i]
	*l = slices.Delete(*l, i, i+1)
	return v
}
