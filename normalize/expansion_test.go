package normalize_test

import (
	"fmt"
	"strings"
	"testing"
)

// buildAliasSpec returns a spec whose aliases expand to 10^levelCount schemas.
func buildAliasSpec(levelCount int) string {
	var schemas strings.Builder
	schemas.WriteString("S0: &s0 {type: int}")
	for level := 1; level <= levelCount; level++ {
		fmt.Fprintf(&schemas, ", S%d: &s%[1]d {allOf: [%s]}", level, strings.Repeat(fmt.Sprintf("*s%d, ", level-1), 10))
	}
	return buildSpec("3.1.0", "paths: {}, components: {schemas: {"+schemas.String()+"}}")
}

func TestAliasExpansionIsBounded(t *testing.T) {
	small := parseSpec(t, buildAliasSpec(3))
	if err := small.CheckExpansion(); err != nil {
		t.Errorf("1,000 aliased schemas: %v", err)
	}
	assertDiagnostic(t, small.Validate(t.Context()), "")

	large := parseSpec(t, buildAliasSpec(6))
	if err := large.CheckExpansion(); err == nil {
		t.Error("1,000,000 aliased schemas are within the expansion limit")
	}
	assertDiagnostic(t, large.Validate(t.Context()), "did not validate the document")
	if diagnostics := large.Diagnostics(); len(diagnostics) != 1 {
		t.Errorf("actual diagnostics %v, expected the one repair of S0", diagnostics)
	}
}
