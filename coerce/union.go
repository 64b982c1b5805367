package coerce

import "github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"

// A unionRule is an anyOf or a oneOf.
type unionRule struct {
	owner     *schemaNode
	branches  []*compiledSchema
	exclusive bool // oneOf, whose matches are counted only inside "not" and "if"

	// discriminator is the property whose value selects a branch from tags.
	discriminator string
	tags          map[string]*compiledSchema
	tagNames      []string
}

func (m *schemaMerger) addUnion(n *schemaNode, branches []*schemaNode, exclusive bool) {
	u := &unionRule{owner: n, exclusive: exclusive}
	for _, b := range branches {
		// A branch that only references its own union accepts no additional value.
		if m.getRefTarget(b) != n {
			u.branches = append(u.branches, m.internSchema(b))
		}
	}
	if len(u.branches) == 0 {
		return
	}
	if d := n.getKeyword("discriminator"); d != nil {
		u.discriminator = n.GetString(n.GetProperty(d, "propertyName"))
		m.addTags(u, n.GetProperty(d, "mapping"))
	}
	m.target.unions = append(m.target.unions, u)
}

// getRefTarget returns the target of n's $ref, or nil.
func (m *schemaMerger) getRefTarget(n *schemaNode) *schemaNode {
	return m.resolveRef(n, n.GetString(n.getKeyword("$ref")), false)
}

func (vd *validator) checkUnion(u *unionRule, v *jsontape.Value) validity {
	if !vd.checking.pushVisit(u.owner, v) {
		return valid
	}
	defer vd.checking.popVisit()
	if vd.isStrict && u.exclusive {
		return vd.checkExactlyOne(u, v)
	}
	best, maxValidity := invalid, valid
	if selected := vd.findDiscriminatedBranch(u, v); selected != nil {
		if result := vd.checkBranch(selected, v); result != invalid {
			return result
		}
		maxValidity = improvable
	}
	for i := 0; i < len(u.branches) && best < maxValidity; i++ {
		best = max(best, vd.checkBranch(u.branches[i], v))
	}
	return min(best, maxValidity)
}

func (vd *validator) checkExactlyOne(u *unionRule, v *jsontape.Value) validity {
	matches := 0
	for _, branch := range u.branches {
		if vd.checkBranch(branch, v) != invalid {
			matches++
		}
	}
	if matches != 1 {
		return invalid
	}
	return valid
}

// repairUnion repairs v with the discriminated branch, or else to the one result on which all matching branches agree.
// s is the schema that contains u.
func (vd *validator) repairUnion(s *compiledSchema, u *unionRule, v *jsontape.Value) *jsontape.Value {
	if !vd.repairing.pushVisit(u.owner, vd.repairTarget) {
		return v
	}
	defer vd.repairing.popVisit()
	result := vd.checkUnion(u, v)
	if result == invalid {
		// A string that encodes a valid object or array is unambiguous, regardless of other branches' coercions.
		if decoded := vd.tryDecode(v); decoded != v && vd.checkLocalKeywords(s, decoded) != invalid {
			if result = vd.checkUnion(u, decoded); result != invalid {
				v = decoded
			}
		}
	}
	switch result {
	case valid:
		return v
	case improvable:
		return vd.improveUnion(u, v)
	default:
	}
	if selected := vd.findDiscriminatedBranch(u, vd.tryDecode(v)); selected != nil {
		return vd.repairBranch(selected, vd.tryDecode(v))
	}
	switch candidates := vd.findUnionCandidates(s, u, v); {
	case candidates.second != nil:
		return v
	case candidates.first != nil:
		return candidates.first
	}
	if closest, tied := vd.findClosestBranch(u, v); closest != nil && !tied {
		return vd.repairBranch(closest, v)
	}
	return v
}

// improveUnion repairs a value whose validity is improvable.
func (vd *validator) improveUnion(u *unionRule, v *jsontape.Value) *jsontape.Value {
	if selected := vd.findDiscriminatedBranch(u, v); selected != nil {
		if repaired := vd.repairBranch(selected, v); vd.checkBranch(selected, repaired) != invalid {
			return repaired
		}
		return v
	}
	for _, branch := range u.branches {
		if vd.checkBranch(branch, v) != invalid {
			return vd.repairBranch(branch, v)
		}
	}
	return v
}

func (vd *validator) findUnionCandidates(s *compiledSchema, u *unionRule, v *jsontape.Value) (candidates coercionCandidates) {
	for i := 0; i < len(u.branches) && candidates.second == nil; i++ {
		branch := u.branches[i]
		if vd.conflictsWithConstant(branch, v) {
			continue
		}
		repaired := vd.repairBranch(branch, v)
		if repaired != v && vd.checkBranch(branch, repaired) != invalid && vd.checkLocalKeywords(s, repaired) != invalid {
			vd.addCandidate(&candidates, repaired)
		}
	}
	return candidates
}

// conflictsWithConstant reports whether the object v has a property that cannot be repaired to the constant that
// branch requires, such as the tag of another branch.
func (vd *validator) conflictsWithConstant(branch *compiledSchema, v *jsontape.Value) bool {
	if branch.ensureBuilt().targetTypes&^jsontape.NullType != jsontape.ObjectType && branch.targetTypes != jsontape.AllTypes {
		return false
	}
	for name, propertyValue := range vd.IterateProperties(v) {
		p := vd.findPropertyRule(branch, name, 0)
		if p != nil && p.schema.ensureBuilt().isConstant() && !vd.isEmptyValue(propertyValue) && vd.checkValue(p.schema, vd.repairChild(p.schema, propertyValue)) == invalid {
			return true
		}
	}
	return false
}

func (s *compiledSchema) isConstant() bool {
	return len(s.enums) > 0 && len(s.enums[0].previews) == 1 && s.targetTypes&jsontape.ContainerTypes == 0
}

// findClosestBranch returns the branch most similar to a value that matches none, so that its problems can be reported
// precisely. On a tie it returns the first.
func (vd *validator) findClosestBranch(u *unionRule, v *jsontape.Value) (closest *compiledSchema, tied bool) {
	decoded := vd.tryDecode(v)
	if selected := vd.findDiscriminatedBranch(u, decoded); selected != nil {
		return selected, false
	}
	best := 0
	for _, branch := range u.branches {
		switch score := vd.scoreBranch(branch, decoded); {
		case score > best:
			closest, best, tied = branch, score, false
		case score == best:
			tied = true
		}
	}
	return closest, tied
}

func (vd *validator) scoreBranch(branch *compiledSchema, v *jsontape.Value) int {
	switch {
	case !vd.admitsTypesCached(branch, jsontape.AllTypes&^jsontape.NullType) || vd.conflictsWithConstant(branch, v):
		return 0
	case !vd.admitsTypesCached(branch, v.Kind), v.Kind&jsontape.ContainerTypes == 0 && len(branch.enums) > 0:
		return 1
	}
	score := 2
	for name := range vd.IterateProperties(v) {
		if vd.findPropertyRule(branch, name, 0) != nil {
			score++
		}
	}
	return score
}

// admitsTypesCached is admitsTypes with a per-call cache, which keeps queries on nested unions linear in total.
func (vd *validator) admitsTypesCached(s *compiledSchema, kinds jsontape.TypeSet) bool {
	if len(s.ensureBuilt().unions) == 0 {
		return s.targetTypes&kinds != 0
	}
	if vd.admitted == nil {
		vd.admitted = map[jsontape.TypeSet]map[*compiledSchema]bool{}
	}
	if vd.admitted[kinds] == nil {
		vd.admitted[kinds] = map[*compiledSchema]bool{}
	}
	return s.hasUnmatchedBranch(func(s *compiledSchema) bool { return s.targetTypes&kinds == 0 }, vd.admitted[kinds])
}
