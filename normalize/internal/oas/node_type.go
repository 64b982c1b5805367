package oas

// NodeType is the type that OpenAPI expects at a position in a document. It distinguishes a schema keyword from a
// property of the same name, or from data in an example.
type NodeType uint8

// The node types. ArrayOf and MapOf are bits that combine with an element type.
const (
	Any NodeType = iota // arbitrary JSON, never modified
	String
	Boolean
	Number
	NonNegativeInteger
	Schema
	Discriminator
	XML
	Root
	Info
	Contact
	License
	ExternalDocs
	Tag
	Server
	ServerVariable
	Components
	Paths
	PathItem
	Operation
	Parameter
	Header
	RequestBody
	MediaType
	Encoding
	Responses
	Response
	Callback
	Example
	Link
	SecurityRequirement
	SecurityScheme
	OAuthFlows
	OAuthFlow

	ArrayOf NodeType = 1 << 6
	MapOf   NodeType = 1 << 7 // combined with ArrayOf: a map of arrays
)

// GetElementType returns the type of an array's items or a map's values, and whether t is an array or a map.
func (t NodeType) GetElementType() (NodeType, bool) {
	if t&MapOf != 0 {
		return t &^ MapOf, true
	}
	return t &^ ArrayOf, t&ArrayOf != 0
}

// IsArray reports whether t is an array type.
func (t NodeType) IsArray() bool { return t&(ArrayOf|MapOf) == ArrayOf }

// GetComponentPrefix returns the $ref prefix for components of type t, or "" if t has no components section.
func GetComponentPrefix(t NodeType) string {
	switch t {
	case Schema:
		return "#/components/schemas/"
	case Parameter:
		return "#/components/parameters/"
	case Response:
		return "#/components/responses/"
	case RequestBody:
		return "#/components/requestBodies/"
	case Header:
		return "#/components/headers/"
	case Example:
		return "#/components/examples/"
	case Link:
		return "#/components/links/"
	case Callback:
		return "#/components/callbacks/"
	case SecurityScheme:
		return "#/components/securitySchemes/"
	default:
		return ""
	}
}

// IsComponent reports whether t has a section in the Components Object.
func (t NodeType) IsComponent() bool { return GetComponentPrefix(t) != "" }
