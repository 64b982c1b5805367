package typescript

// The ranks order the steps of an expansion, lowest first. A node has the rank of the step that revealed it, and a root has 0.
// An optional property costs one level and a required one none, so required arguments come first at any depth.
const (
	levelRank = 10
	// A response's first properties precede the descriptions of optional arguments, and its others follow one more level of arguments.
	leadingResponseProperties = 12
	// The first values of an enum accompany its name. The values of a long one follow the descriptions.
	leadingEnumValues, shortEnumValues = 10, 50
)

// getChildRank returns the rank of revealing the child of parent at index.
func getChildRank(parent *typeNode, index int) int {
	switch {
	case parent.kind == kindEnum:
		return parent.rank + getEnumValueOffset(parent, index)
	case parent.kind == kindUnion:
		// Later branches alternate with the properties of earlier ones.
		return parent.rank + min(index, levelRank)
	case parent.isResponse && parent.depth == 0 && index < leadingResponseProperties:
		return parent.rank + levelRank + 1
	case parent.isResponse:
		return parent.rank + 2*levelRank + 1
	case parent.children[index].isRequired:
		return parent.rank
	case parent.isInRequiredValue && parent.depth > 0:
		return parent.rank + levelRank - 1
	}
	return parent.rank + levelRank
}

func getEnumValueOffset(enum *typeNode, index int) int {
	switch {
	case index < leadingEnumValues:
		return -1
	case index < shortEnumValues && !enum.isResponse:
		return 3
	}
	return 3 * levelRank
}

// getCommentRank returns the rank of raising the comment of n to detail.
func getCommentRank(n *typeNode, detail detailLevel) int {
	offsets := [...]int{detailConstraints: 2, detailSummary: 15, detailFull: 35}
	switch {
	case n.isResponse:
		offsets = [...]int{detailConstraints: 35, detailSummary: 40, detailFull: 70}
	case n.depth <= 1:
		offsets = [...]int{detailConstraints: 1, detailSummary: 2, detailFull: 21}
	}
	return n.rank + offsets[detail]
}
