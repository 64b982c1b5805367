package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

func (p Pass) convertSwaggerParameter(v syntax.Value, fields syntax.ValueList, in string) syntax.ValueList {
	schema, format := extractSchemaKeywords(v, &fields), fields.RemoveProperty("collectionFormat")
	if schema.GetProperty("type").EqualsString("array") && (p.Spec.Version == oas.V20 || format.IsPresent()) {
		fields = fields.MergeDefaults(buildArrayStyle(v, schema, format.Scalar, in))
	}
	return append(fields, schema)
}

// extractSchemaKeywords moves the schema keywords of a Swagger 2.0 parameter into a new schema.
func extractSchemaKeywords(position syntax.Value, fields *syntax.ValueList) syntax.Value {
	var keywords syntax.ValueList
	*fields = fields.MapInPlace(func(v syntax.Value) syntax.Value {
		_, isSchemaKeyword := oas.Schema.FindField(v.Key)
		_, isParameterField := oas.Parameter.FindField(v.Key)
		if isSchemaKeyword && !isParameterField || v.Key == "x-nullable" || v.Key == "nullable" {
			keywords = append(keywords, v)
			return syntax.Value{}
		}
		return v
	})
	return position.NewObject("schema", keywords...)
}

// buildArrayStyle is convertCollectionFormat plus the collectionFormat of nested arrays.
func buildArrayStyle(position, schema syntax.Value, format, in string) syntax.ValueList {
	style := convertCollectionFormat(position, format, in)
	if items := schema.GetProperty("items"); items.GetProperty("type").EqualsString("array") {
		style = append(style, position.NewString("x-itemsCollectionFormat", cmp.Or(items.GetProperty("collectionFormat").Scalar, "csv")))
	}
	return style
}

// convertCollectionFormat converts collectionFormat, whose default is csv, to style and explode. A format that has no
// OpenAPI 3 style is kept as x-collectionFormat.
func convertCollectionFormat(position syntax.Value, format, in string) syntax.ValueList {
	switch {
	case in != "query" && (format == "ssv" || format == "tsv" || format == "pipes"):
		return syntax.ValueList{position.NewString("x-collectionFormat", format)}
	case in != "query":
		return nil
	case format == "ssv":
		return syntax.ValueList{position.NewString("style", "spaceDelimited"), position.NewBool("explode", false)}
	case format == "pipes":
		return syntax.ValueList{position.NewString("style", "pipeDelimited"), position.NewBool("explode", false)}
	case format == "tsv":
		return syntax.ValueList{position.NewString("style", "form"), position.NewBool("explode", false), position.NewString("x-collectionFormat", format)}
	default:
		return syntax.ValueList{position.NewString("style", "form"), position.NewBool("explode", format == "multi")}
	}
}

// buildSwaggerBody converts body or formData parameters to a request body. Of two duplicates, the later one, which is
// the operation's, takes precedence.
func (p Pass) buildSwaggerBody(op syntax.Value, params []resolvedParameter) syntax.Value {
	var body syntax.Value
	var form syntax.ValueList
	for _, param := range params {
		switch param.in {
		case "body":
			body = param.target
		case "formData":
			form = append(form, param.target.WithKey(param.name))
		}
	}
	if p.Spec.Version != oas.V20 {
		p.Diagnostics.AddEntry(diagnostic.Repaired, op, "body and formData parameters are Swagger 2.0; read as the request body")
	}
	types := p.listMediaTypes(op.GetProperty("consumes"), "consumes")
	if !body.IsPresent() {
		form, _ = form.DeduplicateKeys()
		return p.buildSwaggerForm(form, types)
	}
	if len(form) > 0 {
		p.Diagnostics.AddEntry(diagnostic.Omitted, form[0], "formData parameters cannot be sent beside a body parameter")
	}
	fields := body.ListChildren()
	schema := fields.RemoveProperty("schema")
	if !schema.IsPresent() {
		schema = extractSchemaKeywords(body, &fields)
	}
	fields = slices.DeleteFunc(fields, func(v syntax.Value) bool { return v.Key != "description" && v.Key != "required" && !v.IsExtension() })
	return body.NewObject("requestBody", append(fields, newContentObject(schema, types))...)
}

func (p Pass) buildSwaggerForm(form syntax.ValueList, consumes []string) syntax.Value {
	var properties, required, encodings syntax.ValueList
	hasFile := false
	for _, param := range form {
		fields := param.ListChildren()
		schema := syntax.SelectFirstPresent(fields.RemoveProperty("schema"), extractSchemaKeywords(param, &fields))
		hasFile = hasFile || schema.GetProperty("type").EqualsString("file") || schema.GetProperty("items").GetProperty("type").EqualsString("file")
		keywords := schema.ListProperties()
		keywords.AddIfAbsent(fields.GetProperty("description"))
		properties = append(properties, param.NewObject(param.Key, keywords...))
		if fields.GetProperty("required").ToBool().IsTrue() {
			required = append(required, param.NewString("", param.Key))
		}
		if schema.GetProperty("type").EqualsString("array") && !schema.GetProperty("items").GetProperty("type").EqualsString("file") {
			encodings = append(encodings, param.NewObject(param.Key, buildArrayStyle(param, schema, fields.GetProperty("collectionFormat").Scalar, "query")...))
		}
	}
	position := form[0]
	schema := syntax.ValueList{position.NewString("type", "object"), position.NewObject("properties", properties...)}
	var body, extra syntax.ValueList
	if len(required) > 0 {
		schema, body = append(schema, position.NewArray("required", required...)), syntax.ValueList{position.NewBool("required", true)}
	}
	if len(encodings) > 0 {
		extra = syntax.ValueList{position.NewObject("encoding", encodings...)}
	}
	return position.NewObject("requestBody", append(body, newContentObject(position.NewObject("", schema...), filterFormMediaTypes(consumes, hasFile), extra...))...)
}

// filterFormMediaTypes returns the media types in consumes that can encode the form, or a default.
func filterFormMediaTypes(consumes []string, hasFile bool) []string {
	types := slices.DeleteFunc(consumes, func(name string) bool {
		name = strings.ToLower(name)
		return !strings.HasPrefix(name, multipartMediaType) && (hasFile || !strings.HasPrefix(name, FormMediaType))
	})
	switch {
	case len(types) > 0:
		return types
	case hasFile:
		return []string{multipartMediaType}
	default:
		return []string{FormMediaType}
	}
}
