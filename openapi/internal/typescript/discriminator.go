package typescript

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// buildSubtypes returns the union of the subtypes in h, each with its tag and the properties that it adds.
func (s scope) buildSubtypes(h *schema.Hierarchy) *typeNode {
	inner := scope{set: s.set, isResponse: s.isResponse, showsNull: s.showsNull}
	return &typeNode{kind: kindUnion, text: "unknown", identity: h, buildChildren: func() (members []*typeNode) {
		for _, subtype := range h.Subtypes {
			members = append(members, &typeNode{kind: kindObject, buildChildren: func() []*typeNode {
				properties := []*typeNode{buildTagProperty(&subtype.Tag)}
				for _, p := range subtype.Properties {
					value := s.set.ResolveSchema(p.Schema)
					if !slices.Contains(s.fixedProperties, p.Name) && (!s.isResponse || !value.IsWriteOnly) {
						properties = append(properties, inner.buildType(value, schema.TypeAny).convertToProperty(p.Name, p.IsRequired))
					}
				}
				return sortRequiredFirst(properties)
			}})
		}
		return members
	}}
}

func buildTagProperty(tag *schema.Tag) *typeNode {
	return newStringEnum(tag.Values).convertToProperty(tag.Name, true)
}

// addBranchTag intersects member, the type of a branch of v, with the mapped values of its tag, unless it has an enum for them.
func (s scope) addBranchTag(member *typeNode, v, branch *schema.Merged) *typeNode {
	tag := s.set.FindBranchTag(v, branch)
	if tag == nil || !tag.IsMapped || slices.Contains(s.fixedProperties, tag.Name) {
		return member
	}
	if p := s.set.MergeProperties(branch).FindProperty(tag.Name); p != nil {
		if value := s.set.ResolveSchema(p.Schema); value.Enum != nil && len(value.Enum.Values) == len(tag.Values) || !value.Types.ContainsAll(schema.TypeString) {
			return member
		}
	}
	tagged := newIntersection([]*typeNode{{kind: kindObject, children: []*typeNode{buildTagProperty(tag)}}, member})
	tagged.isResponse = s.isResponse
	return tagged
}
