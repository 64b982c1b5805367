package downgrade

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// convertSchemaTo30 converts a schema whose subschemas are already converted. Loading the result and converting it
// again returns the same schema.
func (c *converter) convertSchemaTo30(v syntax.Value, keywords syntax.ValueList) syntax.ValueList {
	if len(keywords) == 1 && keywords.HasKey("$ref") {
		return keywords
	}
	keywords.RemoveProperty("$defs") // referenced definitions were hoisted to components
	if ref := keywords.RemoveProperty("$ref"); ref.IsPresent() {
		keywords.SetProperty(newSchemaArray(ref, "allOf", append(syntax.ValueList{newFinalSchema(v, ref)}, keywords.GetProperty("allOf").ListItems()...)))
	}
	if constant := keywords.RemoveProperty("const"); constant.IsPresent() {
		keywords.SetProperty(constant.NewArray("enum", constant))
	}
	keywords = c.convertExclusiveBound(keywords, "exclusiveMinimum", "minimum", +1)
	keywords = c.convertExclusiveBound(keywords, "exclusiveMaximum", "maximum", -1)
	keywords = c.convertContentKeywords(keywords)
	keywords = c.convertTuple(keywords)
	keywords = c.convertPatternProperties(keywords)
	keywords = c.convertAnnotations(keywords)
	names := keywords.BuildIndex()
	keywords = keywords.MapInPlace(func(keyword syntax.Value) syntax.Value {
		switch f, known := oas.Schema.FindField(keyword.Key); {
		case !known:
			return c.renameToExtension(keyword, names)
		case f.Since > oas.V30:
			c.reportLoss(keyword, "%s is removed: it needs OpenAPI 3.1", keyword.FormatKey())
			return syntax.Value{}
		case keyword.NodeType == oas.Schema && keyword.Key != "additionalProperties":
			return expandBooleanSchema(keyword)
		default:
			return keyword
		}
	})
	return sortKeywords(c.convertNullability(v, keywords))
}

// expandBooleanSchema converts the schemas true and false to objects, and returns any other unchanged.
func expandBooleanSchema(v syntax.Value) syntax.Value {
	if v.Kind != syntax.Bool {
		return v
	} else if v.IsTrue() {
		return v.NewObject(v.Key)
	}
	return v.NewObject(v.Key, v.NewObject("not"))
}

// newFinalSchema returns a schema whose keywords are not normalized again.
func newFinalSchema(position syntax.Value, keywords ...syntax.Value) syntax.Value {
	schema := position.NewObject("").WithFinalChildren(keywords)
	schema.NodeType = oas.Schema
	return schema
}

// newSchemaArray returns an array of already converted schemas.
func newSchemaArray(position syntax.Value, key string, schemas syntax.ValueList) syntax.Value {
	list := position.NewArray(key).WithFinalChildren(schemas)
	list.NodeType = oas.ArrayOf | oas.Schema
	return list
}

// convertExclusiveBound converts a numeric exclusive bound to a boolean, unless the inclusive bound is stricter.
// stricterSign is +1 for a minimum and -1 for a maximum.
func (c *converter) convertExclusiveBound(keywords syntax.ValueList, exclusive, inclusive string, stricterSign int) syntax.ValueList {
	bound := keywords.RemoveProperty(exclusive)
	if !bound.IsPresent() {
		return keywords
	}
	if other := keywords.GetProperty(inclusive); other.IsPresent() {
		a, _ := strconv.ParseFloat(other.Scalar, 64)
		b, _ := strconv.ParseFloat(bound.Scalar, 64)
		if cmp.Compare(a, b) == stricterSign {
			return keywords
		}
	}
	keywords.SetProperty(bound.WithKey(inclusive))
	return append(keywords, bound.NewBool(exclusive, true))
}

func (c *converter) convertContentKeywords(keywords syntax.ValueList) syntax.ValueList {
	encoding, media := keywords.GetProperty("contentEncoding"), keywords.GetProperty("contentMediaType")
	format := ""
	if strings.EqualFold(encoding.Scalar, "base64") {
		format = "byte"
	} else if encoding.EqualsString("binary") || !encoding.IsPresent() && isBinaryMediaType(media.Scalar) {
		format = "binary"
	}
	if format == "" {
		return keywords
	}
	position := syntax.SelectFirstPresent(encoding, media)
	if !keywords.HasAnyKey("enum", "default") && !hasInPlaceApplicators(keywords) {
		keywords.AddIfAbsent(position.NewString("type", "string"))
	}
	keywords.AddIfAbsent(position.NewString("format", format))
	keywords.RemoveProperty("contentEncoding")
	if media.EqualsString("application/octet-stream") {
		keywords.RemoveProperty("contentMediaType")
	}
	return keywords
}

// convertTuple replaces prefixItems with an items schema that accepts every item of the tuple.
func (c *converter) convertTuple(keywords syntax.ValueList) syntax.ValueList {
	if !hasInPlaceApplicators(keywords) && !keywords.HasKey("contains") {
		keywords.AddIfAbsent(keywords.RemoveProperty("unevaluatedItems").WithKey("items"))
	}
	prefix := keywords.RemoveProperty("prefixItems")
	if !prefix.IsPresent() {
		return keywords
	}
	choices, rest := prefix.ListItems(), keywords.RemoveProperty("items")
	limit, err := strconv.Atoi(keywords.GetProperty("maxItems").Scalar)
	isClosed := err == nil && limit <= len(choices)
	if !isClosed && rest.Kind == syntax.Bool && !rest.IsTrue() {
		isClosed = true
		keywords.SetProperty(prefix.NewScalar("maxItems", syntax.Number, strconv.Itoa(len(choices))))
	}
	if !isClosed {
		choices = append(choices, syntax.SelectFirstPresent(rest, prefix.NewObject("")))
	}
	items, exact := c.buildUnion(prefix, choices)
	if !exact {
		c.reportLoss(prefix, `"prefixItems" is now "items", which does not constrain items by position`)
	}
	return append(keywords, items.WithKey("items"))
}

// convertPatternProperties merges patternProperties and unevaluatedProperties into additionalProperties.
func (c *converter) convertPatternProperties(keywords syntax.ValueList) syntax.ValueList {
	if !hasInPlaceApplicators(keywords) {
		keywords.AddIfAbsent(keywords.RemoveProperty("unevaluatedProperties").WithKey("additionalProperties"))
	}
	patterns, rest := keywords.GetProperty("patternProperties"), keywords.GetProperty("additionalProperties")
	if len(patterns.ListProperties()) == 0 || !rest.IsPresent() || rest.IsTrue() {
		return keywords
	}
	choices := patterns.ListProperties()
	if rest.Kind != syntax.Bool {
		choices = append(choices, rest)
	}
	union, _ := c.buildUnion(patterns, choices)
	keywords.SetProperty(union.WithKey("additionalProperties"))
	return keywords
}

func hasInPlaceApplicators(keywords syntax.ValueList) bool {
	return keywords.HasAnyKey("allOf", "anyOf", "oneOf", "if", "dependentSchemas")
}

// buildUnion returns a schema that accepts any of choices, and whether all choices are equal.
func (c *converter) buildUnion(position syntax.Value, choices syntax.ValueList) (union syntax.Value, isUniform bool) {
	choices = choices.MapInPlace(expandBooleanSchema).DeduplicateValues()
	switch {
	case len(choices) == 1:
		return choices[0], true
	case choices.HasKey("{}"):
		return position.NewObject(""), false
	}
	return newFinalSchema(position, sortKeywords(c.convertNullability(position, syntax.ValueList{newSchemaArray(position, "anyOf", choices)}))...), false
}

func (c *converter) convertAnnotations(keywords syntax.ValueList) syntax.ValueList {
	list := keywords.RemoveProperty("examples")
	if examples := list.ListItems(); len(examples) > 0 {
		if len(examples) > 1 || keywords.HasKey("example") {
			c.losses.AddEntry(diagnostic.Lost, list, "only one of the examples is kept")
		}
		keywords.AddIfAbsent(examples[0].WithKey("example"))
	}
	if flag := keywords.GetProperty("writeOnly"); flag.IsTrue() && keywords.GetProperty("readOnly").IsTrue() {
		c.reportLoss(flag, "readOnly and writeOnly are removed: OpenAPI 3.0 does not allow both")
		keywords.RemoveProperty("readOnly")
		keywords.RemoveProperty("writeOnly")
	}
	return keywords
}

// sortKeywords sorts keywords into a canonical order, which makes the conversion idempotent.
func sortKeywords(keywords syntax.ValueList) syntax.ValueList {
	order := []string{
		"title", "description", "type", "format", "nullable", "enum", "default", "example", "readOnly", "writeOnly",
		"deprecated", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
		"pattern", "minItems", "maxItems", "uniqueItems", "items", "minProperties", "maxProperties", "required",
		"properties", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "discriminator", "xml", "externalDocs",
	}
	rank := func(v syntax.Value) uint { return uint(slices.Index(order, v.Key)) } // extensions sort last
	slices.SortStableFunc(keywords, func(a, b syntax.Value) int { return cmp.Compare(rank(a), rank(b)) })
	return keywords
}
