package repair

import (
	"encoding/json"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

func (p Pass) repairSecurityScheme(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	declared := properties.GetProperty("type")
	for _, known := range []string{"apiKey", "http", "oauth2", "openIdConnect", "mutualTLS", "basic", "bearer"} {
		if declared.Scalar != known && strings.EqualFold(declared.Scalar, known) {
			p.Diagnostics.AddEntry(diagnostic.Repaired, declared, "security type %s is read as %q", declared.FormatBrief(), known)
			properties.SetProperty(declared.NewString("type", known))
		}
	}
	if in := properties.GetProperty("in"); in.Kind == syntax.String {
		properties.SetProperty(in.NewString("in", strings.ToLower(in.Scalar)))
	}
	switch declared = properties.GetProperty("type"); {
	case declared.EqualsString("bearer"):
		p.Diagnostics.AddEntry(diagnostic.Repaired, declared, `security type "bearer" is read as HTTP bearer`)
		properties.SetProperty(declared.NewString("type", "http"))
		properties.SetProperty(declared.NewString("scheme", "bearer"))
	case declared.EqualsString("basic") || declared.EqualsString("oauth2") && properties.HasKey("flow"):
		converted, err := convertSwaggerScheme(v.NewObject("", properties...))
		if err != nil {
			p.Diagnostics.AddEntry(diagnostic.Omitted, v, "security scheme %s has no usable flow: %s", v.FormatKey(), err.Error())
			return syntax.ValueList{declared, v.NewObject("flows")}
		}
		return converted
	}
	return properties
}

// convertSwaggerScheme converts a security scheme of Swagger 2.0.
func convertSwaggerScheme(v syntax.Value) (syntax.ValueList, error) {
	scheme := openapi2.SecurityScheme{
		Type: v.GetProperty("type").Scalar, Description: v.GetProperty("description").Scalar, Flow: v.GetProperty("flow").Scalar,
		AuthorizationURL: v.GetProperty("authorizationUrl").Scalar, TokenURL: v.GetProperty("tokenUrl").Scalar, Scopes: map[string]string{},
	}
	for _, scope := range v.GetProperty("scopes").ListProperties() {
		scheme.Scopes[scope.Key] = scope.ToString().Scalar
	}
	converted, err := openapi2conv.ToV3SecurityScheme(&scheme)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(converted.Value)
	if err != nil {
		return nil, err
	}
	src := &syntax.Source{Normalizer: v.Source.Normalizer}
	if err := src.ParseBytes(data); err != nil {
		return nil, err
	}
	properties := src.GetValue("", 0).WithPositionOf(v).ListChildren()
	for _, property := range v.ListChildren() {
		if property.IsExtension() {
			properties.SetProperty(property)
		}
	}
	return properties, nil
}
