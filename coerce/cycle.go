package coerce

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A visitStack lists the unions and conditions being applied, to detect a reference cycle that consumes no input.
// OpenAPI inheritance has one: a Pet is a Cat or a Dog, and each of those is a Pet.
type visitStack struct {
	visits []visitEntry
	// indexed contains the visits after the first maxScannedVisits of one value.
	indexed map[visitEntry]bool
}

// maxScannedVisits is the number of visits of one value that are searched linearly.
const maxScannedVisits = 16

type visitEntry struct {
	owner  *schemaNode
	target *jsontape.Value
	// firstIndex is the index of the first of the consecutive visits of target.
	firstIndex int
}

// pushVisit reports false if owner is already being applied to target. Otherwise the caller must call popVisit.
func (s *visitStack) pushVisit(owner *schemaNode, target *jsontape.Value) bool {
	count := len(s.visits)
	next := visitEntry{owner, target, count}
	if count > 0 && s.visits[count-1].target == target {
		next.firstIndex = s.visits[count-1].firstIndex
	}
	if slices.Contains(s.visits[next.firstIndex:min(count, next.firstIndex+maxScannedVisits)], next) {
		return false
	}
	if count-next.firstIndex >= maxScannedVisits {
		if s.indexed[next] {
			return false
		}
		if s.indexed == nil {
			s.indexed = map[visitEntry]bool{}
		}
		s.indexed[next] = true
	}
	s.visits = append(s.visits, next)
	return true
}

func (s *visitStack) popVisit() {
	last := len(s.visits) - 1
	if last-s.visits[last].firstIndex >= maxScannedVisits {
		delete(s.indexed, s.visits[last])
	}
	s.visits[last] = visitEntry{}
	s.visits = s.visits[:last]
}
