package coerce_test

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestNumericDurations(t *testing.T) {
	schema, err := coerce.Compile([]byte(`{"type":"array","items":{"type":"string","format":"duration"}}`), &coerce.Options{NumericDurations: true})
	if err != nil {
		t.Fatal(err)
	}
	const durations = `[3600,1.5,"PT1H"]`
	if result, err := schema.Repair([]byte(durations)); err != nil || string(result.JSON) != durations {
		t.Errorf("actual %s, %v, expected %s", result.JSON, err, durations)
	}
}
