package typescript

import (
	"cmp"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

type nodeKind uint8

const (
	kindScalar nodeKind = iota
	// The children of an object, a union and an enum are revealed one at a time.
	kindObject
	kindUnion
	kindEnum
	// The children of an array, a map and an intersection are revealed with their parent.
	kindArray
	kindMap
	kindIntersection
)

// maxContainerDepth limits directly nested arrays and maps, which may be cyclic.
const maxContainerDepth = 6

// A scope contains the settings that a type inherits from its parent.
type scope struct {
	set        *schema.Set
	isResponse bool
	// showsNull adds null to the types that allow it.
	showsNull bool
	// fixedProperties names the properties to omit from the nearest objects.
	fixedProperties []string
	containerDepth  int
}

// A typeNode is one occurrence of a type in a signature.
type typeNode struct {
	kind nodeKind
	// text is a scalar's type, or the type of the omitted members of a union or an enum.
	text       string
	isNullable bool
	// identity is equal for the occurrences of one object or union. It is nil if the type cannot recur.
	identity any

	// name and isRequired are set if isProperty is.
	name                   string
	isProperty, isRequired bool
	description, note      string
	// merged is the source of the constraints in the comment, or nil.
	merged     *schema.Merged
	isResponse bool

	children      []*typeNode
	buildChildren func() []*typeNode

	expansionState
}

// listChildren builds the children on first use.
func (n *typeNode) listChildren() []*typeNode {
	if n.buildChildren != nil {
		n.children, n.buildChildren = n.buildChildren(), nil
	}
	return n.children
}

func (n *typeNode) hasFixedChildren() bool { return n.kind >= kindArray }

func newScalar(text string) *typeNode { return &typeNode{text: text} }

func newStringEnum(values []string) *typeNode {
	n := &typeNode{kind: kindEnum, text: "string"}
	for _, value := range values {
		n.children = append(n.children, newScalar(quoteString(value)))
	}
	return n
}

// newUnion returns the union of members, or its only member.
func newUnion(members []*typeNode) *typeNode {
	if len(members) == 1 {
		return members[0]
	}
	return &typeNode{kind: kindUnion, text: "unknown", children: members}
}

// newIntersection returns the intersection of parts, or its only part.
func newIntersection(parts []*typeNode) *typeNode {
	if len(parts) == 1 {
		return parts[0]
	}
	return &typeNode{kind: kindIntersection, children: parts}
}

// buildType returns the type of the resolved schema v, restricted to allowedTypes.
func (s scope) buildType(v *schema.Merged, allowedTypes schema.TypeSet) *typeNode {
	types := cmp.Or(v.Types&allowedTypes, v.Types)
	var n *typeNode
	switch {
	case s.containerDepth > maxContainerDepth:
		n = newScalar("unknown")
	case v.Enum != nil:
		n = buildEnum(v.Enum, types)
	case !v.IsTypeUnion && (types.IsOnly(schema.TypeObject) || types.ContainsAll(schema.TypeObject) && v.Object != nil):
		n = s.buildObject(v, types)
	case len(v.Branches) > 0 && (!types.IsOnly(schema.TypeArray) || s.set.ResolveItems(v).Types == schema.TypeAny):
		n = s.buildUnion(v, types)
	case types.IsOnly(schema.TypeArray):
		n = s.buildContainer(kindArray, s.set.ResolveItems(v))
	default:
		n = newScalar(formatScalarType(types))
	}
	n.merged, n.description, n.isResponse = v, v.Description, s.isResponse
	if !s.isResponse && v.IsBase64String() {
		n.note = schema.Base64Note
	}
	n.isNullable = s.showsNull && types != schema.TypeAny && types != schema.TypeNull && types.ContainsAll(schema.TypeNull)
	return n
}

func formatScalarType(types schema.TypeSet) string {
	if types == schema.TypeNull {
		return "null"
	}
	return cmp.Or(types.GetName(), "unknown")
}

func buildEnum(enum *schema.Enum, types schema.TypeSet) *typeNode {
	return &typeNode{kind: kindEnum, text: formatScalarType(types), buildChildren: func() (values []*typeNode) {
		for _, value := range enum.Values {
			if value.Kind() != normalize.Null {
				values = append(values, newScalar(formatLiteral(value)))
			}
		}
		return values
	}}
}

func (s scope) buildContainer(kind nodeKind, element *schema.Merged) *typeNode {
	s.containerDepth++
	return &typeNode{kind: kind, children: []*typeNode{s.buildType(element, schema.TypeAny)}}
}

func (s scope) buildUnion(v *schema.Merged, types schema.TypeSet) *typeNode {
	s.containerDepth = 0
	return &typeNode{kind: kindUnion, text: "unknown", identity: v, buildChildren: func() (members []*typeNode) {
		for _, branch := range v.Branches {
			member := s.buildType(s.set.ResolveMerged(branch), types)
			member.isNullable = false
			if v.IsTypeUnion {
				member.merged = nil // its keywords are those of v
			}
			members = append(members, s.addBranchTag(member, v, branch))
		}
		return members
	}}
}

// buildObject returns the intersection of the properties, the additional properties and the branches of v.
func (s scope) buildObject(v *schema.Merged, types schema.TypeSet) *typeNode {
	var parts []*typeNode
	if v.HasProperties || v.Object != nil && v.AdditionalProperties == nil {
		parts = append(parts, &typeNode{kind: kindObject, identity: v.Object, buildChildren: func() []*typeNode { return s.buildProperties(v) }})
	}
	if v.AdditionalProperties != nil && !v.IsClosed || parts == nil && len(v.Branches) == 0 {
		parts = append(parts, s.buildMap(v))
	}
	if len(v.Branches) > 0 {
		parts = append(parts, s.buildUnion(v, types))
	}
	if h := s.set.GetHierarchy(v); h != nil {
		parts = append(parts, s.buildSubtypes(h))
	}
	return newIntersection(parts)
}

func (s scope) buildMap(v *schema.Merged) *typeNode {
	if v.IsClosed && len(v.Conditions) == 0 {
		return newScalar("{}")
	}
	s.fixedProperties = nil
	return s.buildContainer(kindMap, s.set.ResolveSchema(cmp.Or(v.AdditionalProperties, s.set.Unconstrained)))
}

func (s scope) buildProperties(v *schema.Merged) (properties []*typeNode) {
	inner := scope{set: s.set, isResponse: s.isResponse, showsNull: s.showsNull}
	for _, property := range s.set.MergeProperties(v).Ordered {
		value := s.set.ResolveSchema(property.Schema)
		isHidden := value.IsWriteOnly
		if !s.isResponse {
			isHidden = s.set.IsReadOnlyProperty(v, property.Name) || slices.Contains(s.fixedProperties, property.Name)
		}
		if !isHidden {
			isRequired := property.IsRequired && (!property.IsUndeclared || !s.set.IsDanglingName(v, property.Name))
			properties = append(properties, inner.buildType(value, schema.TypeAny).convertToProperty(property.Name, isRequired))
		}
	}
	return sortRequiredFirst(properties)
}

func (n *typeNode) convertToProperty(name string, isRequired bool) *typeNode {
	n.name, n.isProperty, n.isRequired = name, true, isRequired
	return n
}

func sortRequiredFirst(properties []*typeNode) []*typeNode {
	var required, optional []*typeNode
	for _, property := range properties {
		if property.isRequired {
			required = append(required, property)
		} else {
			optional = append(optional, property)
		}
	}
	return append(required, optional...)
}
