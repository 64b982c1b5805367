package coerce_test

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestArgumentAliases(t *testing.T) {
	const document = `{"type":"object","properties":{"top":{"type":"integer"},"id":{},"path_id":{}},"additionalProperties":{"type":"string"}}`
	schema, err := coerce.Compile([]byte(document), &coerce.Options{ArgumentAliases: map[string]string{"$top": "top", "id": "path_id"}})
	if err != nil {
		t.Fatal(err)
	}
	for arguments, expected := range map[string]string{
		`{"$top":5}`:              `{"top":5}`,
		`{"a":"b","$top":"5"}`:    `{"a":"b","top":5}`,
		`"{\"$top\":5}"`:          `{"top":5}`,
		`{"kwargs":{"$top":"5"}}`: `{"top":5}`,
		`{"$top":"5","top":6}`:    `{"$top":"5","top":6}`,
		`{"id":1}`:                `{"id":1}`,
	} {
		if result, err := schema.RepairArguments([]byte(arguments)); err != nil || string(result.JSON) != expected {
			t.Errorf("%s: actual %s (%v), expected %s", arguments, result.JSON, err, expected)
		}
	}
}
