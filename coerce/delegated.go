package coerce

import (
	"net/url"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A delegatedRule is a keyword that affects no repair and is validated by the jsonschema library. Keywords with
// subschemas are never delegated, because this package's dialect must apply inside them.
type delegatedRule struct {
	types    jsontape.TypeSet
	expected string
	hint     violationHint
	compile  func() *jsonschema.Schema // compiles on first use; nil if that fails
}

// newKeywordRule returns the rule for multipleOf or uniqueItems, or false if v is no constraint.
func newKeywordRule(t *jsontape.Tape, keyword string, v *jsontape.Value) (rule delegatedRule, ok bool) {
	switch {
	case keyword == "uniqueItems" && t.IsTrue(v):
		rule = delegatedRule{types: jsontape.ArrayType, expected: "without duplicates", hint: "Remove the duplicate items."}
	case keyword == "multipleOf" && v.Kind&jsontape.NumberTypes != 0:
		if d := decimal.ParseJSON(t.GetRaw(v)); d.GetSign() <= 0 || d.IsTooLong() {
			return rule, false
		}
		rule = delegatedRule{types: jsontape.NumberTypes, expected: "a multiple of " + t.FormatPreview(v), hint: "Send an exact multiple."}
	default:
		return rule, false
	}
	rule.compile = compileLazily(keyword, t.ToAny(v))
	return rule, true
}

// newMetaschemaRule validates a value against the library's built-in copy of a metaschema.
func newMetaschemaRule(uri *url.URL, fragment string) delegatedRule {
	return delegatedRule{
		types: jsontape.AllTypes, expected: "that is a JSON Schema", hint: "Send a valid JSON Schema.",
		compile: compileLazily("$ref", uri.String()+"#"+fragment),
	}
}

func compileLazily(keyword string, argument any) func() *jsonschema.Schema {
	return sync.OnceValue(func() *jsonschema.Schema {
		const name = "urn:keyword"
		c := jsonschema.NewCompiler()
		c.UseLoader(jsonschema.SchemeURLLoader{})
		if c.AddResource(name, map[string]any{keyword: argument}) != nil {
			return nil
		}
		schema, _ := c.Compile(name)
		return schema
	})
}

func (vd *validator) findDelegatedViolation(s *compiledSchema, v *jsontape.Value) violationHint {
	for _, rule := range s.delegated {
		if rule.types&v.Kind == 0 {
			continue
		}
		vd.steps += memoEntryCost
		if schema := rule.compile(); schema != nil && schema.Validate(vd.ToAny(v)) != nil {
			return rule.hint
		}
	}
	return ""
}
