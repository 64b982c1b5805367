package coerce

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

func TestVisitStackDetectsCyclesAtAnyDepth(t *testing.T) {
	var visited visitStack
	owners, outer, inner := make([]schemaNode, 3*maxScannedVisits), &jsontape.Value{}, &jsontape.Value{}
	for _, target := range []*jsontape.Value{outer, inner} {
		for index := range owners {
			if !visited.pushVisit(&owners[index], target) {
				t.Fatalf("the first visit of owner %d is reported as a cycle", index)
			}
		}
		for index := range owners {
			if visited.pushVisit(&owners[index], target) {
				t.Fatalf("the second visit of owner %d is not reported as a cycle", index)
			}
		}
	}
	for range 2 * len(owners) {
		visited.popVisit()
	}
	if len(visited.visits)+len(visited.indexed) != 0 {
		t.Errorf("%d visits and %d map entries remain, expected none", len(visited.visits), len(visited.indexed))
	}
}
