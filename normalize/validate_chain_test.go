package normalize_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestValidateFollowsParameterChainToItsEnd(t *testing.T) {
	const linkCount = 2000
	var parameters strings.Builder
	for index := range linkCount {
		fmt.Fprintf(&parameters, "P%d: {$ref: '#/components/parameters/P%d'}, ", index, index+1)
	}
	fmt.Fprintf(&parameters, "P%d: {name: id, in: path, required: true, schema: {type: string}}", linkCount)
	doc := parseSpec(t, buildSpec("3.1.0", `paths: {'/a/{id}': {get: {parameters: [{$ref: '#/components/parameters/P0'}], responses: {200: {description: ok}}}}},
		components: {parameters: {`+parameters.String()+`}}`))
	assertDiagnostic(t, doc.Validate(t.Context()), "")
}
