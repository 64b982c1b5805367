package oas

import "strings"

// FieldDefinition is a field that OpenAPI defines for an object type.
type FieldDefinition struct {
	Name     string
	NodeType NodeType
	Since    Version // the first version that defines it; 0 for all
}

// FindField returns the definition of the child name in a container of type t, and whether OpenAPI allows that name.
func (t NodeType) FindField(name string) (FieldDefinition, bool) {
	if elementType, ok := t.GetElementType(); ok {
		return FieldDefinition{NodeType: elementType}, true
	}
	if t == SecurityRequirement {
		return FieldDefinition{NodeType: ArrayOf | String}, true
	}
	if strings.HasPrefix(name, "x-") {
		return FieldDefinition{}, true
	}
	for _, f := range fieldsByNodeType[t] {
		if f.Name == name || f.Name == anyName {
			return f, true
		}
	}
	return FieldDefinition{}, false
}

const anyName = "*"

var fieldsByNodeType = [...][]FieldDefinition{
	Schema: schemaFields,
	Discriminator: {
		{"propertyName", String, 0}, {"mapping", MapOf | String, 0}, {"defaultMapping", String, V32},
	},
	XML: {
		{"name", String, 0}, {"namespace", String, 0}, {"prefix", String, 0}, {"attribute", Boolean, 0},
		{"wrapped", Boolean, 0}, {"nodeType", String, V32},
	},
	Root: {
		{"openapi", String, 0}, {"info", Info, 0}, {"servers", ArrayOf | Server, 0}, {"paths", Paths, 0},
		{"components", Components, 0}, {"security", ArrayOf | SecurityRequirement, 0}, {"tags", ArrayOf | Tag, 0},
		{"externalDocs", ExternalDocs, 0}, {"$self", String, V32},
	},
	Info: {
		{"title", String, 0}, {"description", String, 0}, {"termsOfService", String, 0}, {"version", String, 0},
		{"contact", Contact, 0}, {"license", License, 0},
	},
	Contact:      {{"name", String, 0}, {"url", String, 0}, {"email", String, 0}},
	License:      {{"name", String, 0}, {"url", String, 0}},
	ExternalDocs: {{"description", String, 0}, {"url", String, 0}},
	Tag: {
		{"name", String, 0}, {"description", String, 0}, {"externalDocs", ExternalDocs, 0},
		{"summary", String, V32}, {"parent", String, V32}, {"kind", String, V32},
	},
	Server: {
		{"url", String, 0}, {"description", String, 0}, {"variables", MapOf | ServerVariable, 0}, {"name", String, V32},
	},
	ServerVariable: {{"default", String, 0}, {"enum", ArrayOf | String, 0}, {"description", String, 0}},
	Components:     ComponentFields,
	Paths:          {{anyName, PathItem, 0}},
	PathItem: {
		{"get", Operation, 0}, {"post", Operation, 0}, {"put", Operation, 0}, {"patch", Operation, 0},
		{"delete", Operation, 0}, {"parameters", ArrayOf | Parameter, 0}, {"head", Operation, 0},
		{"options", Operation, 0}, {"trace", Operation, 0}, {"summary", String, 0}, {"description", String, 0},
		{"servers", ArrayOf | Server, 0}, {"query", Operation, V32}, {"additionalOperations", MapOf | Operation, V32},
	},
	Operation: {
		{"summary", String, 0}, {"description", String, 0}, {"operationId", String, 0}, {"tags", ArrayOf | String, 0},
		{"parameters", ArrayOf | Parameter, 0}, {"requestBody", RequestBody, 0}, {"responses", Responses, 0},
		{"externalDocs", ExternalDocs, 0}, {"deprecated", Boolean, 0}, {"security", ArrayOf | SecurityRequirement, 0},
		{"servers", ArrayOf | Server, 0}, {"callbacks", MapOf | Callback, 0},
	},
	Parameter: parameterFields,
	Header:    parameterFields,
	RequestBody: {
		{"description", String, 0}, {"required", Boolean, 0}, {"content", MapOf | MediaType, 0},
	},
	MediaType: {
		{"schema", Schema, 0}, {"example", Any, 0}, {"examples", MapOf | Example, 0},
		{"encoding", MapOf | Encoding, 0}, {"description", String, V32}, {"itemSchema", Schema, V32},
		{"prefixEncoding", ArrayOf | Encoding, V32}, {"itemEncoding", Encoding, V32},
	},
	Encoding: {
		{"contentType", String, 0}, {"headers", MapOf | Header, 0}, {"style", String, 0}, {"explode", Boolean, 0},
		{"allowReserved", Boolean, 0}, {"encoding", MapOf | Encoding, V32},
		{"prefixEncoding", ArrayOf | Encoding, V32}, {"itemEncoding", Encoding, V32},
	},
	Responses: {{anyName, Response, 0}},
	Response: {
		{"description", String, 0}, {"content", MapOf | MediaType, 0}, {"headers", MapOf | Header, 0},
		{"links", MapOf | Link, 0}, {"summary", String, V32},
	},
	Callback: {{anyName, PathItem, 0}},
	Example: {
		{"summary", String, 0}, {"description", String, 0}, {"value", Any, 0}, {"externalValue", String, 0},
		{"dataValue", Any, V32}, {"serializedValue", String, V32},
	},
	Link: {
		{"operationRef", String, 0}, {"operationId", String, 0}, {"parameters", MapOf, 0},
		{"requestBody", Any, 0}, {"description", String, 0}, {"server", Server, 0},
	},
	SecurityScheme: {
		{"type", String, 0}, {"description", String, 0}, {"name", String, 0}, {"in", String, 0}, {"scheme", String, 0},
		{"bearerFormat", String, 0}, {"flows", OAuthFlows, 0}, {"openIdConnectUrl", String, 0},
		{"oauth2MetadataUrl", String, V32}, {"deprecated", Boolean, V32},
	},
	OAuthFlows: {
		{"implicit", OAuthFlow, 0}, {"password", OAuthFlow, 0}, {"clientCredentials", OAuthFlow, 0},
		{"authorizationCode", OAuthFlow, 0}, {"deviceAuthorization", OAuthFlow, V32},
	},
	OAuthFlow: {
		{"authorizationUrl", String, 0}, {"tokenUrl", String, 0}, {"refreshUrl", String, 0},
		{"scopes", MapOf | String, 0}, {"deviceAuthorizationUrl", String, V32},
	},
}

// ComponentFields are the sections of the Components Object.
var ComponentFields = []FieldDefinition{
	{"schemas", MapOf | Schema, 0}, {"parameters", MapOf | Parameter, 0}, {"responses", MapOf | Response, 0},
	{"requestBodies", MapOf | RequestBody, 0}, {"headers", MapOf | Header, 0}, {"examples", MapOf | Example, 0},
	{"links", MapOf | Link, 0}, {"callbacks", MapOf | Callback, 0}, {"securitySchemes", MapOf | SecurityScheme, 0},
}

var parameterFields = []FieldDefinition{
	{"name", String, 0}, {"in", String, 0}, {"description", String, 0}, {"required", Boolean, 0},
	{"schema", Schema, 0}, {"style", String, 0}, {"explode", Boolean, 0}, {"deprecated", Boolean, 0},
	{"allowEmptyValue", Boolean, 0}, {"allowReserved", Boolean, 0}, {"example", Any, 0},
	{"examples", MapOf | Example, 0}, {"content", MapOf | MediaType, 0},
}

// schemaFields is searched linearly, so the most frequent keywords come first.
var schemaFields = []FieldDefinition{
	{"type", Any, 0}, {"description", String, 0}, {"$ref", String, 0}, {"properties", MapOf | Schema, 0},
	{"enum", ArrayOf, 0}, {"items", Schema, 0}, {"required", ArrayOf | String, 0}, {"title", String, 0},
	{"format", String, 0}, {"maxLength", NonNegativeInteger, 0}, {"default", Any, 0}, {"examples", Any, V31},
	{"anyOf", ArrayOf | Schema, 0}, {"oneOf", ArrayOf | Schema, 0}, {"allOf", ArrayOf | Schema, 0},
	{"additionalProperties", Schema, 0}, {"readOnly", Boolean, 0}, {"writeOnly", Boolean, 0},
	{"deprecated", Boolean, 0}, {"pattern", String, 0}, {"minLength", NonNegativeInteger, 0}, {"example", Any, 0},
	{"minimum", Number, 0}, {"maximum", Number, 0}, {"exclusiveMinimum", Number, 0},
	{"exclusiveMaximum", Number, 0}, {"multipleOf", Number, 0}, {"minItems", NonNegativeInteger, 0},
	{"maxItems", NonNegativeInteger, 0}, {"uniqueItems", Boolean, 0}, {"minProperties", NonNegativeInteger, 0},
	{"maxProperties", NonNegativeInteger, 0}, {"not", Schema, 0}, {"discriminator", Discriminator, 0},
	{"xml", XML, 0}, {"externalDocs", ExternalDocs, 0},
	{"const", Any, V31}, {"prefixItems", ArrayOf | Schema, V31}, {"contains", Schema, V31},
	{"minContains", NonNegativeInteger, V31}, {"maxContains", NonNegativeInteger, V31}, {"patternProperties", MapOf | Schema, V31},
	{"propertyNames", Schema, V31}, {"dependentSchemas", MapOf | Schema, V31},
	{"dependentRequired", MapOf | ArrayOf | String, V31}, {"unevaluatedItems", Schema, V31},
	{"unevaluatedProperties", Schema, V31}, {"if", Schema, V31}, {"then", Schema, V31}, {"else", Schema, V31},
	{"contentMediaType", String, V31}, {"contentEncoding", String, V31}, {"contentSchema", Schema, V31},
	{"$defs", MapOf | Schema, V31}, {"$comment", String, V31},
}
