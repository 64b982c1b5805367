package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat edits JSON that may contain comments and trailing commas.
type jsonFormat struct{}

// parseJSON parses a JSON object. A file with only whitespace and comments counts as an empty object.
func parseJSON(text []byte) (hujson.Value, error) {
	newline := detectNewline(text)
	if !bytes.HasSuffix(text, []byte("\n")) && len(text) > 0 {
		text = slices.Concat(text, []byte(newline)) // hujson needs it after a last comment
	}
	if hujson.Extra(text).IsValid() {
		text = slices.Concat(text, []byte("{}"+newline))
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return root, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, errors.New("the top-level value is not a JSON object")
	}
	return root, nil
}

func (jsonFormat) decodeTable(text []byte) (table, error) {
	root, err := parseJSON(slices.Clone(text)) // Standardize writes to the parsed bytes
	if err != nil {
		return nil, err
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	var decoded table
	err = decoder.Decode(&decoded)
	return decoded, err
}

func (jsonFormat) updateEntry(text []byte, serversKey, name string, fields []entryField) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	entry := newRootObject(root, text).ensureObject(serversKey).ensureObject(name)
	for _, f := range fields {
		if f.value == nil {
			entry.removeProperty(f.key)
		} else if err := entry.setProperty(f.key, f.value); err != nil {
			return nil, err
		}
	}
	return root.Pack(), nil
}

func (jsonFormat) removeEntry(text []byte, serversKey, name string) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	newRootObject(root, text).ensureObject(serversKey).removeProperty(name)
	return root.Pack(), nil
}

// jsonObject is an object being edited, with the layout for new properties.
type jsonObject struct {
	*hujson.Object
	braceIndent string // the indentation of its closing brace
	indentUnit  string // one level of indentation
	newline     string
}

func newRootObject(root hujson.Value, text []byte) jsonObject {
	top := jsonObject{Object: root.Value.(*hujson.Object), newline: detectNewline(text)}
	top.indentUnit = cmp.Or(top.getIndent(), "  ")
	return top
}

// getIndent returns the indentation of the object's properties.
func (o jsonObject) getIndent() string {
	for _, property := range o.Members {
		before := property.Name.BeforeExtra
		if start := findLineStart(before, len(before)); start > 0 && len(bytes.TrimSpace(before[start:])) == 0 {
			return string(before[start:])
		}
	}
	return o.braceIndent + o.indentUnit
}

// findProperty returns the index of a property, or -1. Among duplicates the last one wins, as in the clients.
func (o jsonObject) findProperty(key string) int {
	for i, property := range slices.Backward(o.Members) {
		if property.Name.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

// ensureObject returns the object under key, and creates it if the value is missing or of another type.
func (o jsonObject) ensureObject(key string) jsonObject {
	value := o.ensureProperty(key)
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		object = &hujson.Object{}
		value.Value = object
	}
	return jsonObject{Object: object, braceIndent: o.getIndent(), indentUnit: o.indentUnit, newline: o.newline}
}

// ensureProperty returns the value under key, adding a null at the end if there is none.
func (o jsonObject) ensureProperty(key string) *hujson.Value {
	if i := o.findProperty(key); i >= 0 {
		return &o.Members[i].Value
	}
	value := hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")}
	if o.hasTrailingComma() {
		value.AfterExtra = hujson.Extra{}
	}
	// Comments before the closing brace stay after the property that they followed.
	comments := bytes.TrimRight(o.AfterExtra, " \t\r\n")
	name := hujson.Value{BeforeExtra: slices.Concat(comments, []byte(o.newline+o.getIndent())), Value: hujson.String(key)}
	o.Members = append(o.Members, hujson.ObjectMember{Name: name, Value: value})
	o.AfterExtra = hujson.Extra(o.newline + o.braceIndent)
	return &o.Members[len(o.Members)-1].Value
}

func (o jsonObject) hasTrailingComma() bool {
	return len(o.Members) > 0 && o.Members[len(o.Members)-1].Value.AfterExtra != nil
}

func (o jsonObject) setProperty(key string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(o.getIndent(), o.indentUnit)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(o.newline)))
	if err != nil {
		return err
	}
	o.ensureProperty(key).Value = parsed.Value
	return nil
}

// removeProperty deletes every property with this key, and keeps the surrounding comments.
func (o jsonObject) removeProperty(key string) {
	for i := o.findProperty(key); i >= 0; i = o.findProperty(key) {
		trailingComma := o.hasTrailingComma()
		removed := o.Members[i]
		o.Members = slices.Delete(o.Members, i, i+1)
		next := &o.AfterExtra
		switch {
		case i < len(o.Members):
			next = &o.Members[i].Name.BeforeExtra
		case i == 0:
		case !trailingComma: // hujson writes one exactly when the last value has an AfterExtra
			last := &o.Members[i-1].Value
			removed.Name.BeforeExtra, last.AfterExtra = slices.Concat(last.AfterExtra, removed.Name.BeforeExtra), nil
		case o.Members[i-1].Value.AfterExtra == nil:
			o.Members[i-1].Value.AfterExtra = hujson.Extra{}
		}
		*next = joinExtra(removed.Name.BeforeExtra, joinExtra(removed.Value.AfterExtra, *next))
	}
	if len(o.Members) == 0 && len(bytes.TrimSpace(o.AfterExtra)) == 0 {
		o.AfterExtra = nil
	}
}

// joinExtra joins the whitespace and comments from both sides of a removed property, leaving no empty line.
func joinExtra(before, after hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(before, " \t\r\n")
	if len(comments) == 0 || bytes.HasPrefix(after, []byte(detectNewline(after))) {
		before = comments
	}
	return slices.Concat(before, after)
}
