package downgrade

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/validate"
)

func (c *converter) dropMutualTLS(schemes syntax.ValueList) syntax.ValueList {
	return schemes.MapInPlace(func(scheme syntax.Value) syntax.Value {
		if c.schemeTypes[scheme.Key] != "mutualTLS" {
			return scheme
		}
		c.reportLoss(scheme, "security scheme %s is removed: mutualTLS needs OpenAPI 3.1", scheme.FormatKey())
		return syntax.Value{}
	})
}

func (c *converter) convertRequirementTo30(requirements syntax.ValueList) syntax.ValueList {
	return requirements.MapInPlace(func(requirement syntax.Value) syntax.Value {
		switch kind := c.schemeTypes[requirement.Key]; {
		case kind == "mutualTLS":
			return syntax.Value{}
		case (kind == "apiKey" || kind == "http") && !requirement.IsEmpty():
			c.reportLoss(requirement, "the roles of %s are removed: in OpenAPI 3.0 only OAuth has them", requirement.FormatKey())
			return requirement.WithChildren(nil)
		default:
			return requirement
		}
	})
}

// listSchemeTypes returns the type of each security scheme, by name.
func listSchemeTypes(tree validate.Tree) map[string]string {
	path := []string{"components", "securitySchemes"}
	schemes, length := tree.FindPath(path)
	if length < len(path) {
		return nil
	}
	types := map[string]string{}
	for _, scheme := range schemes.ListNormalizedChildren() {
		types[scheme.Key] = tree.GetTargetProperty(scheme, "type").Scalar
	}
	return types
}
