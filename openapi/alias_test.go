package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// Each level has ten aliases of the previous one, so the expansion has a million schemas.
func TestAliasedSchemasAreNotExpanded(t *testing.T) {
	for level, nestValue := range map[string]string{
		"{type: object, properties: {p0: X, p1: X, p2: X, p3: X, p4: X, p5: X, p6: X, p7: X, p8: X, p9: X}}": `{"p9":%s}`,
		"{allOf: [X, X, X, X, X, X, X, X, X, X]}":                                                            "%s",
		"{anyOf: [X, X, X, X, X, X, X, X, X, X]}":                                                            "%s",
	} {
		body, value := "&s0 {type: integer}", `"5"`
		for i := range 6 {
			body = fmt.Sprintf("&s%d %s", i+1, strings.ReplaceAll(strings.Replace(level, "X", body, 1), "X", fmt.Sprint("*s", i)))
			value = fmt.Sprintf(nestValue, value)
		}
		o := testSpec{body: "{properties: {x: " + body + "}}"}.loadOperation(t, nil)
		full := o.InputSchema()
		if violations := listClientViolations(o); len(full) > 20_000 || violations != nil {
			t.Fatalf("%s: %d bytes, violations %q", level, len(full), violations)
		}
		schema, err := coerce.Compile(full, nil)
		if err != nil {
			t.Fatal(err)
		}
		arguments := `{"x":` + value + "}"
		if result, err := schema.RepairArguments([]byte(arguments)); err != nil || string(result.JSON) != strings.Replace(arguments, `"5"`, "5", 1) {
			t.Errorf("%s: actual %s (%v)", level, result.JSON, err)
		}
	}
}
