package coerce

import "github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"

// renameAliases applies [Options.ArgumentAliases] to the properties of v. It returns v itself if no name changes.
func (vd *validator) renameAliases(v *jsontape.Value) *jsontape.Value {
	aliases := vd.schema.options.ArgumentAliases
	if len(aliases) == 0 || v.Kind != jsontape.ObjectType {
		return v
	}
	var renamed []jsontape.Value
	children := vd.GetChildren(v)
	for i := 0; i < len(children); i += 2 {
		name, isAlias := aliases[string(vd.GetStringBytes(&children[i]))]
		if !isAlias || vd.GetProperty(v, name) != nil || vd.schema.root.declaresProperty(vd.GetString(&children[i])) {
			continue
		}
		if renamed == nil {
			renamed = append(renamed, children...)
		}
		renamed[i] = *vd.ReplaceWithString(&children[i], 0, []byte(name))
		renamed[i+1].Edits |= editRenamed
	}
	if renamed == nil {
		return v
	}
	return vd.NewContainer(v, jsontape.ObjectType, renamed...)
}
