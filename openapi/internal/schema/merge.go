package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

// Merged is a schema with its $ref and allOf merged into one level, and its null branch folded into Types. Nested schemas are
// merged on demand, so cycles need no special handling.
type Merged struct {
	Types TypeSet
	// impliedType is the type that keywords such as "properties" imply.
	impliedType TypeSet
	// IsTypeInferred is true if Types is narrower than the keywords require.
	IsTypeInferred bool

	IsReadOnly, IsWriteOnly, IsDeprecated bool
	// isBinary marks a string of raw bytes, and IsEncoded a base64 string.
	isBinary, IsEncoded bool
	// IsClosed and IsOpen are true if a subschema explicitly forbids or allows undeclared properties.
	IsClosed, IsOpen bool
	HasProperties    bool
	// IsTypeUnion is true if Branches was derived from a type array.
	IsTypeUnion bool
	// SubschemaCount is the number of schemas that were merged.
	SubschemaCount int32

	Description string
	Enum        *Enum
	// Keywords contains the constraints and annotations that have no subschemas.
	Keywords []Keyword
	// Object is the conjunction of the subschemas that name properties. It also identifies the object in a cycle.
	Object                      *Conjunction
	items, AdditionalProperties *Conjunction
	// Conditions contains the subschemas with constraints across several properties.
	Conditions []*normalize.Node
	// Union is the first anyOf or oneOf with more than one non-null branch.
	Union *normalize.Node
	// ContentSchema describes the JSON that a string encodes.
	ContentSchema   *normalize.Node
	contentEncoding *normalize.Node
	// discriminatorOwner is the first subschema with a discriminator. If there is one, allSubschemas has every subschema.
	discriminatorOwner *normalize.Node
	allSubschemas      *Conjunction
	// Tag is set in a result of [Set.CompleteBranch] for a discriminated union.
	Tag *Tag

	// The remaining fields are computed on demand.
	resolved           *Merged
	Branches           []*Merged
	tupleItems         *Merged
	declaredProperties *PropertySet
	// Memo is reserved for package schemagen, which caches encoded keywords in it.
	Memo any
}

// A subschema must match the value, unless the value is null and allowsNull is true.
type subschema struct {
	node       *normalize.Node
	allowsNull bool
}

// MergeSchema merges s without resolving its unions; see [Set.ResolveSchema].
func (set *Set) MergeSchema(s *Conjunction) *Merged {
	if s.merged != nil {
		return s.merged
	}
	c := subschemaCollector{set: set, subschemas: set.spareSubschemas[:0]}
	if s.rest != set.Unconstrained {
		for _, node := range s.ListNodes() {
			c.collectSubschemas(node, false)
		}
	} else if target := set.followRef(s.Node); s.Node.Len() == 1 && target != nil && !IsPresent(target.Get("$ref")) {
		s.merged = set.MergeSchema(set.InternNode(target))
		return s.merged
	} else {
		c.collectSubschemas(s.Node, false)
	}
	set.spareSubschemas = c.subschemas
	// A property with the schema false is hidden like a readOnly one.
	v := &Merged{Types: TypeAny, IsReadOnly: IsFalse(s.Node), SubschemaCount: int32(len(c.subschemas))}
	for _, p := range c.subschemas {
		set.mergeSubschema(v, p)
	}
	if v.discriminatorOwner != nil {
		for _, p := range c.subschemas {
			v.allSubschemas = set.addConjunct(v.allSubschemas, p.node)
		}
	}
	for _, array := range c.unions {
		if v.Union == nil && !c.hasRequiredBranch(array) {
			v.Union = array
		}
	}
	if v.Types == TypeAny && v.impliedType != 0 && v.Union == nil {
		v.Types, v.IsTypeInferred = v.impliedType, true
		if c.hasNullBranch {
			v.Types |= TypeNull
		}
	}
	s.merged = v
	return v
}

// A subschemaCollector collects every schema that applies to a value unconditionally.
type subschemaCollector struct {
	set           *Set
	subschemas    []subschema
	unions        []*normalize.Node
	hasNullBranch bool
	// seen indexes subschemas once a linear search would be slow.
	seen map[*normalize.Node]bool
}

func (c *subschemaCollector) containsNode(node *normalize.Node) bool {
	if c.seen != nil {
		return c.seen[node]
	}
	return slices.ContainsFunc(c.subschemas, func(p subschema) bool { return p.node == node })
}

func (c *subschemaCollector) addSubschema(p subschema) {
	const maxLinearSearch = 16
	c.subschemas = append(c.subschemas, p)
	if len(c.subschemas) == maxLinearSearch {
		c.seen = map[*normalize.Node]bool{}
		for _, p := range c.subschemas {
			c.seen[p.node] = true
		}
	} else if c.seen != nil {
		c.seen[p.node] = true
	}
}

func (c *subschemaCollector) collectSubschemas(node *normalize.Node, allowsNull bool) {
	if node.Kind() != normalize.Object || c.containsNode(node) {
		return
	}
	c.addSubschema(subschema{node, allowsNull})
	for key, value := range node.Members() {
		switch key {
		case "$ref":
			c.collectSubschemas(c.set.followRef(node), allowsNull)
		case "allOf":
			for part := range value.Items() {
				c.collectSubschemas(part, allowsNull)
			}
		case "anyOf", "oneOf":
			c.collectUnion(value, allowsNull)
		}
	}
}

// collectUnion treats a union of one schema and null as that schema.
func (c *subschemaCollector) collectUnion(array *normalize.Node, allowsNull bool) {
	u := c.set.GetUnionInfo(array)
	c.hasNullBranch = c.hasNullBranch || u.isNullable
	if len(u.NonNullBranches) == 1 {
		c.collectSubschemas(u.NonNullBranches[0], allowsNull || u.isNullable)
	} else if len(u.NonNullBranches) > 1 {
		c.unions = append(c.unions, array)
	}
}

// hasRequiredBranch reports whether a branch of the union applies unconditionally, as when a subtype inherits from a parent that
// lists its subtypes.
func (c *subschemaCollector) hasRequiredBranch(array *normalize.Node) bool {
	targets := c.set.GetUnionInfo(array).targets
	return slices.ContainsFunc(c.subschemas, func(p subschema) bool { return targets[p.node] })
}

// mergeSubschema adds the keywords of p to v. The outermost annotation takes precedence.
func (set *Set) mergeSubschema(v *Merged, p subschema) {
	var title string
	for key, value := range p.node.Members() {
		switch key {
		case "type":
			v.intersectTypes(ParseTypeKeyword(value), p.allowsNull)
		case "enum", "const":
			v.intersectEnum(set.getEnum(key, value), p.allowsNull)
		case "description":
			v.Description = cmp.Or(v.Description, value.Text())
		case "title":
			title = value.Text()
		case "readOnly":
			v.IsReadOnly = v.IsReadOnly || value.Bool()
		case "writeOnly":
			v.IsWriteOnly = v.IsWriteOnly || value.Bool()
		case "deprecated":
			v.IsDeprecated = v.IsDeprecated || value.Bool()
		case "contentEncoding":
			v.contentEncoding = value
			v.IsEncoded = v.IsEncoded || value.Text() != "binary"
		case "contentMediaType":
			v.isBinary = v.isBinary || !mediatype.IsJSON(value.Text())
			v.impliedType = cmp.Or(v.impliedType, TypeString)
		case "contentSchema":
			v.ContentSchema = cmp.Or(v.ContentSchema, value)
		case "discriminator":
			v.discriminatorOwner = cmp.Or(v.discriminatorOwner, p.node)
		default:
			set.mergeApplicator(v, p.node, key, value)
		}
	}
	if v.Description == "" && isPhrase(title) {
		v.Description = title
	}
}

func (set *Set) mergeApplicator(v *Merged, node *normalize.Node, key string, value *normalize.Node) {
	switch key {
	case "properties":
		v.Object, v.impliedType = set.addConjunct(v.Object, node), TypeObject
		v.HasProperties = v.HasProperties || value.Len() > 0
	case "required":
		v.Object = set.addConjunct(v.Object, node)
	case "additionalProperties", "unevaluatedProperties":
		if value.Kind() == normalize.Bool {
			v.IsOpen, v.IsClosed = v.IsOpen || value.Bool(), v.IsClosed || !value.Bool()
		} else {
			v.IsOpen, v.AdditionalProperties, v.impliedType = true, set.addConjunct(v.AdditionalProperties, value), cmp.Or(v.impliedType, TypeObject)
		}
	case "items", "prefixItems":
		v.impliedType = cmp.Or(v.impliedType, TypeArray)
		if tuple := node.Get("prefixItems"); tuple.Len() == 0 {
			v.items = set.addConjunct(v.items, value)
		} else if key == "prefixItems" {
			v.Keywords = append(v.Keywords, Keyword{key, node})
		}
	case "anyOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "patternProperties":
		if last := len(v.Conditions) - 1; last < 0 || v.Conditions[last] != node {
			v.Conditions = append(v.Conditions, node)
		}
	default:
		v.addKeyword(key, value)
	}
}

// isPhrase distinguishes a descriptive title from one generated from a name, such as "Item Id".
func isPhrase(title string) bool {
	_, rest, _ := strings.Cut(title, " ")
	return rest != "" && ascii.IsLower(rest[0])
}

// intersectTypes keeps the earlier types if the intersection is empty.
func (v *Merged) intersectTypes(types TypeSet, allowsNull bool) {
	if allowsNull {
		types |= TypeNull
	}
	if both := v.Types & types; both != 0 {
		v.Types = both
	}
}

// ConflictsWithTypes reports whether a subschema with these types is overridden by an earlier one.
func (v *Merged) ConflictsWithTypes(types TypeSet) bool {
	return !v.IsTypeInferred && v.Types&types == 0
}
