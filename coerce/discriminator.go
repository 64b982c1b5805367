package coerce

import (
	"cmp"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// addTags merges a discriminator mapping. The tag of an unmapped branch is the name of its $ref target.
func (m *schemaMerger) addTags(u *unionRule, mapping *jsontape.Value) {
	n := u.owner
	byNode, byName := map[*schemaNode]*compiledSchema{}, map[string]*compiledSchema{}
	names := make([]string, len(u.branches))
	for i, branch := range u.branches {
		b := branch.nodes[0]
		names[i] = getLastSegment(b.GetString(b.getKeyword("$ref")))
		byNode[b], byNode[m.getRefTarget(b)], byName[names[i]] = branch, branch, branch
	}
	delete(byNode, nil)
	u.tags = map[string]*compiledSchema{}
	mapped := map[*compiledSchema]bool{}
	for tag, target := range n.IterateProperties(mapping) {
		ref := n.GetString(target)
		branch := cmp.Or(byNode[m.resolveRef(n, ref, false)], byName[getLastSegment(ref)])
		u.addTag(n.GetString(tag), branch)
		mapped[branch] = true
	}
	for i, branch := range u.branches {
		if !mapped[branch] && names[i] != "" {
			u.addTag(names[i], branch)
		}
	}
}

func getLastSegment(ref string) string { return ref[strings.LastIndexByte(ref, '/')+1:] }

func (u *unionRule) addTag(tag string, branch *compiledSchema) {
	if branch != nil && u.tags[tag] == nil {
		u.tags[tag], u.tagNames = branch, append(u.tagNames, tag)
	}
}

// findDiscriminatedBranch returns the branch that the discriminator property of v selects, or nil.
func (vd *validator) findDiscriminatedBranch(u *unionRule, v *jsontape.Value) *compiledSchema {
	if u.discriminator == "" {
		return nil
	}
	switch tag := vd.GetProperty(v, u.discriminator); {
	case tag == nil || tag.Kind&jsontape.ContainerTypes != 0:
		return nil
	case tag.Kind == jsontape.StringType:
		return u.tags[string(vd.GetStringBytes(tag))]
	default:
		return u.tags[string(vd.GetRaw(tag))]
	}
}
