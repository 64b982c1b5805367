package openapi_test

import (
	"strings"
	"testing"
)

func TestDanglingRequiredNamesAreReported(t *testing.T) {
	spec := testSpec{
		body:    "{required: [a, top], properties: {a: {items: {$ref: Row}}, b: {$ref: Row}}, anyOf: [{required: [b]}, {required: [a]}]}",
		schemas: "Row: {required: [nested], properties: {next: {$ref: Row}, map: {required: [key], additionalProperties: {}}}}",
	}
	found := loadAPI(t, spec.String(), nil).Diagnostics()
	if len(found) != 2 || !strings.Contains(found[0].Message, `required lists "top"`) || !strings.Contains(found[1].Message, `required lists "nested"`) {
		t.Errorf("actual %v, expected one diagnostic each for top and nested", found)
	}
}
