package schemagen

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

func isStringConstraint(keyword string) bool {
	return keyword == "pattern" || keyword == "minLength" || keyword == "maxLength"
}

// isBase64Constraint reports whether key of node restricts the text of a base64 field. A $ref may lead to such a keyword, in a
// definition that other strings share.
func (w *schemaWriter) isBase64Constraint(node *normalize.Node, key string, scope *schemaScope) bool {
	return (isStringConstraint(key) || key == "$ref") && !w.isInCondition && scope.merged.IsBase64String() &&
		slices.ContainsFunc(scope.merged.Keywords, func(k schema.Keyword) bool { return isStringConstraint(k.Name) }) &&
		!slices.ContainsFunc([]string{"if", "then", "else"}, func(key string) bool { return schema.IsPresent(node.Get(key)) })
}

// writeBase64Constraints writes keys of node so that they do not apply to a data: or file: URL, which is encoded after validation.
func (w *schemaWriter) writeBase64Constraints(node *normalize.Node, keys []string, scope *schemaScope) {
	if keys == nil {
		return
	}
	w.out = append(jsonenc.AppendKey(w.out, "if"), `{"type":"string","pattern":"^([Dd][Aa][Tt][Aa]|[Ff][Ii][Ll][Ee]):[^ ]"},"else":{`...)
	for _, key := range keys {
		w.writeKeyword(node, key, node.Get(key), scope)
	}
	w.out = append(w.out, '}')
}
