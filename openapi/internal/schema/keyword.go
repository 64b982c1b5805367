package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// A Keyword is a JSON Schema keyword with its value.
type Keyword struct {
	Name  string
	Value *normalize.Node
}

// GetKeywordTypes returns the types that a keyword applies to, or 0 for a keyword that is not advertised.
func GetKeywordTypes(name string) TypeSet {
	switch name {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return typeNumber
	case "minLength", "maxLength", "pattern":
		return TypeString
	case "minItems", "maxItems", "uniqueItems":
		return TypeArray
	case "minProperties", "maxProperties":
		return TypeObject
	case "format":
		return TypeString | typeNumber
	case "default", "examples":
		return TypeAny
	}
	return 0
}

// addKeyword keeps the tighter of two bounds, and the first value of any other keyword.
func (v *Merged) addKeyword(name string, value *normalize.Node) {
	if GetKeywordTypes(name) == 0 {
		return
	}
	if name == "format" && value.Text() == "binary" {
		v.isBinary, v.impliedType = true, TypeString
		return
	}
	if name == "format" {
		v.impliedType = cmp.Or(v.impliedType, getFormatType(value.Text()))
	}
	v.IsEncoded = v.IsEncoded || name == "format" && (value.Text() == "byte" || value.Text() == "base64")
	for i, k := range v.Keywords {
		if k.Name == name {
			if isTighterBound(name, value, k.Value) {
				v.Keywords[i].Value = value
			}
			return
		}
	}
	v.Keywords = append(v.Keywords, Keyword{name, value})
}

// getFormatType returns the type of a numeric format, or 0. ASP.NET Core declares numbers by their format alone in OpenAPI 3.0.
func getFormatType(format string) TypeSet {
	switch format {
	case "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64":
		return typeInteger
	case "float", "double":
		return typeNumber
	}
	return 0
}

// isTighterBound compares as floats; the rounding affects only which literal is advertised.
func isTighterBound(name string, candidate, current *normalize.Node) bool {
	a, _ := strconv.ParseFloat(candidate.Text(), 64)
	b, _ := strconv.ParseFloat(current.Text(), 64)
	name = strings.TrimPrefix(strings.ToLower(name), "exclusive")
	return strings.HasPrefix(name, "min") && a > b || strings.HasPrefix(name, "max") && a < b
}

// GetKeyword returns the value of the named entry of v.Keywords, or nil.
func (v *Merged) GetKeyword(name string) *normalize.Node {
	for _, k := range v.Keywords {
		if k.Name == name {
			return k.Value
		}
	}
	return nil
}

// IsFile reports whether the value represents raw bytes.
func (v *Merged) IsFile() bool { return v.isBinary && !v.IsEncoded && v.Types.IsOnly(TypeString) }

// ContainsFiles reports whether v or one of its branches is a file or an array of files.
func (set *Set) ContainsFiles(v *Merged) bool {
	for _, choice := range append([]*Merged{v}, v.Branches...) {
		if choice.IsFile() || choice.Types.IsOnly(TypeArray) && set.ResolveItems(choice).IsFile() {
			return true
		}
	}
	return false
}

// AllowsValue reports whether value is not null and matches the type and enum of v.
func (v *Merged) AllowsValue(value *normalize.Node) bool {
	return value.Kind() != normalize.Null && v.Types.ContainsAll(getNodeType(value)) && v.Enum.containsKey(getEnumKey(value))
}

// HasDateFormat reports whether the format is date or date-time.
func (v *Merged) HasDateFormat() bool {
	format := v.GetKeyword("format").Text()
	return format == "date" || format == "date-time"
}

// ListExamples returns the default and the examples of v. An entry may be nil.
func (v *Merged) ListExamples() []*normalize.Node {
	return slices.AppendSeq([]*normalize.Node{v.GetKeyword("default")}, v.GetKeyword("examples").Items())
}
