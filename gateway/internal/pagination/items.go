package pagination

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Items is the array of a page that contains the listed items.
type Items struct {
	// Array is a subslice of the page's body.
	Array []byte
	Count int
	// Path locates Array in jq syntax, such as ".data.rows". It is "" for a bare array.
	Path string

	offset int // of Array in the body
	name   string
}

// A pageBody contains the arrays and scalars near the root of a JSON body, outside its arrays.
type pageBody struct {
	data   []byte
	isJSON bool
	arrays []Items
	// scalars maps each normalized property name to its shallowest value.
	scalars map[string]gjson.Result
}

func parsePageBody(data []byte) *pageBody {
	root := gjson.ParseBytes(data)
	body := &pageBody{data: data, isJSON: root.IsArray() || root.IsObject(), scalars: map[string]gjson.Result{}}
	if root.IsArray() {
		root.Raw = root.Raw[:strings.LastIndexByte(root.Raw, ']')+1]
		body.addArray(root, "", "")
	} else if root.IsObject() {
		body.addProperties(root, "", 1)
	}
	return body
}

func (b *pageBody) addProperties(object gjson.Result, path string, depth int) {
	var children []func()
	object.ForEach(func(key, value gjson.Result) bool {
		name := normalizeName(key.Str)
		_, isKnown := b.scalars[name]
		switch {
		case value.IsArray():
			b.addArray(value, path+"."+key.Str, name)
		case value.IsObject() && (name == "total" || name == "error"): // Elasticsearch has {"total": {"value": 3}}
			b.scalars[name] = gjson.Parse(cmp.Or(value.Get("value").Raw, value.Raw))
		case value.IsObject() && depth < maxCursorDepth:
			children = append(children, func() { b.addProperties(value, path+"."+key.Str, depth+1) })
		case !isKnown:
			b.scalars[name] = value
		}
		return len(b.scalars)+len(b.arrays)+len(children) < maxCursorFields
	})
	for _, addChild := range children {
		addChild()
	}
}

func (b *pageBody) addArray(array gjson.Result, path, name string) {
	end := array.Index + len(array.Raw)
	b.arrays = append(b.arrays, Items{
		Array: b.data[array.Index:end:end], Count: int(array.Get("#").Int()), Path: path, offset: array.Index, name: name,
	})
}

// selectItems finds the item array: the body itself, the only array with a conventional name such as items or data, or the
// only array that has items. It returns false if there is none, or if the choice is ambiguous.
func (b *pageBody) selectItems() (Items, bool) {
	candidates := slices.DeleteFunc(slices.Clone(b.arrays), func(a Items) bool { return isMetadataArrayName(a.name) })
	for _, isPreferred := range []func(Items) bool{
		func(a Items) bool { return isItemArrayName(a.name) },
		func(a Items) bool { return a.Count > 0 },
	} {
		if slices.ContainsFunc(candidates, isPreferred) {
			candidates = slices.DeleteFunc(candidates, func(a Items) bool { return !isPreferred(a) })
		}
	}
	if len(candidates) == 0 || len(candidates) > 1 && candidates[0].Count > 0 {
		return Items{}, false
	}
	return candidates[0], true
}

// hasItems reports whether any array other than metadata is non-empty.
func (b *pageBody) hasItems() bool {
	return slices.ContainsFunc(b.arrays, func(a Items) bool { return a.Count > 0 && !isMetadataArrayName(a.name) })
}

// hasError reports whether the body has an error field, which some APIs send with status 200.
func (b *pageBody) hasError() bool {
	return slices.ContainsFunc(b.arrays, func(a Items) bool { return a.name == "errors" && a.Count > 0 }) ||
		!slices.Contains([]string{"", "0", "false", "{}"}, b.scalars["error"].String()) ||
		b.scalars["ok"].Type == gjson.False || b.scalars["success"].Type == gjson.False
}

// lookupInteger returns the value of the first of names that is a non-negative integer, also in a string.
func (b *pageBody) lookupInteger(names ...string) (int64, bool) {
	for _, name := range names {
		if value, ok := parseCount(b.scalars[name].String()); ok {
			return value, true
		}
	}
	return 0, false
}

// parseCount accepts values that are small enough to multiply by a page size.
func parseCount(text string) (int64, bool) {
	value, err := strconv.ParseUint(text, 10, 40)
	return int64(value), err == nil
}

func isItemArrayName(name string) bool {
	switch name {
	case "items", "data", "results", "result", "value", "values", "records", "hits", "edges", "content", "rows", "entries",
		"elements", "list", "resources", "objects":
		return true
	}
	return false
}

func isMetadataArrayName(name string) bool {
	return name == "errors" || name == "warnings" || name == "links" || name == "schemas" || name == "sort"
}
