package serialize

import (
	"bytes"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// checkBlankFilters rejects a destructive call with an empty or whitespace-only string in an optional query value, because
// servers read "?name=" as no filter. An update is exempt, because there it may clear a field.
func (rb *requestBuilder) checkBlankFilters() error {
	if isDestructive := !rb.effect.AllowsOmittingNull(true); !isDestructive {
		return nil
	}
	for i, raw := range rb.values {
		if e := &rb.encoders[i]; raw != nil && e.In == binding.InQuery && e.FixedValue == nil && rb.isBlankFilter(e, parseOrZero(raw)) {
			return NewArgumentError(e.Name, ErrEmptyFilter)
		}
	}
	for _, undeclared := range rb.undeclaredQuery {
		if rb.set.hasUnlistedBlank(parseOrZero(undeclared.raw), nil) {
			return NewArgumentError(undeclared.name, ErrEmptyFilter)
		}
	}
	return nil
}

func (t *Template) isBlankFilter(e *argumentEncoder, v Value) bool {
	isJSON := e.Content != nil && e.Content.Kind == mediatype.KindJSON
	// A required parameter cannot be omitted, but its properties may be.
	if isJSON || e.Required && !v.isObject() || e.Parameter.Get("allowEmptyValue").Bool() {
		return false
	}
	t.set.Lock()
	defer t.set.Unlock()
	return t.set.hasUnlistedBlank(v, []*schema.Merged{t.set.ResolveSchema(e.Schema)})
}

// hasUnlistedBlank reports whether v, whose schema is one of candidates, is or contains a blank string that the schema does not
// list. The caller holds the lock, unless candidates is empty.
func (set *lockedSet) hasUnlistedBlank(v Value, candidates []*schema.Merged) bool {
	if v.isString() {
		text := v.GetText()
		return len(bytes.TrimSpace(text)) == 0 && !listsString(candidates, string(text))
	}
	return slices.ContainsFunc(v.children, func(child Value) bool {
		return set.hasUnlistedBlank(child, set.listChildSchemas(candidates, v.isArray(), child.name))
	})
}

// listsString reports whether text is an enum member, the const or the default of a candidate or one of its branches.
func listsString(candidates []*schema.Merged, text string) bool {
	isEqual := func(node *normalize.Node) bool { return node.Kind() == normalize.String && node.Text() == text }
	for _, candidate := range candidates {
		for _, choice := range append([]*schema.Merged{candidate}, candidate.Branches...) {
			if isEqual(choice.GetKeyword("default")) || choice.Enum != nil && slices.ContainsFunc(choice.Enum.Values, isEqual) {
				return true
			}
		}
	}
	return false
}
