package repair

import (
	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func buildOperationOptions(o *openapi.Operation, localArguments []string) *coerce.Options {
	effect := o.GetEffect()
	opts := &coerce.Options{
		ToolName: o.Name, MaxValues: membudget.GetMaxValueCount(),
		KeepNull: o.MergePatch(), KeepNullInMaps: effect == openapi.EffectUpdate,
		Omission: selectPolicy(effect, true), ArgumentAliases: collectAliases(o.Arguments()),
	}
	if effect.IsRead() {
		return opts
	}
	opts.ArgumentOmission = map[string]coerce.OmissionPolicy{}
	for _, argument := range o.Arguments() {
		if argument.In != "body" {
			opts.ArgumentOmission[argument.Name] = selectPolicy(effect, false)
		}
	}
	for _, name := range localArguments {
		opts.ArgumentOmission[name] = coerce.OmitNullAndEmpty
	}
	return opts
}

// collectAliases maps the name in the spec of each renamed argument to its name in the tool, unless several arguments have it.
func collectAliases(arguments []openapi.Argument) map[string]string {
	aliases, counts := map[string]string{}, map[string]int{}
	for _, argument := range arguments {
		if counts[argument.WireName]++; counts[argument.WireName] > 1 {
			delete(aliases, argument.WireName)
		} else if argument.WireName != argument.Name {
			aliases[argument.WireName] = argument.Name
		}
	}
	return aliases
}

// buildToolOptions returns the options for a tool of another MCP server. All of its arguments count as a body.
func buildToolOptions(name string, hints Hints) *coerce.Options {
	effect := openapi.ClassifyEffect(openapi.EffectEvidence{Name: name, ReadOnly: &hints.ReadOnly})
	if hints.Destructive && !hints.ReadOnly {
		effect = openapi.EffectDestructive
	}
	return &coerce.Options{ToolName: name, MaxValues: membudget.GetMaxValueCount(), Omission: selectPolicy(effect, true)}
}

func selectPolicy(effect openapi.Effect, isBody bool) coerce.OmissionPolicy {
	switch {
	case effect.AllowsOmittingEmpty(isBody):
		return coerce.OmitNullAndEmpty
	case effect.AllowsOmittingNull(isBody):
		return coerce.OmitNull
	}
	return coerce.OmitNothing
}
