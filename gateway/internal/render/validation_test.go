package render

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestValidationErrorNamesArguments(t *testing.T) {
	const parameters = `parameters: [{name: id, in: path, required: true}, {name: "tag[]", in: query}, {name: X-Trace, in: header}], `
	object := responsetest.LoadOperation(t, "PUT /t/{id}", parameters+`requestBody: {content: {application/json: {schema: {type: object, properties: {id: {}, lines: {}}}}}}`)
	array := responsetest.LoadOperation(t, "PUT /t/{id}", parameters+`requestBody: {content: {application/json: {schema: {type: array}}}}`)
	alias := object.Arguments()[slices.IndexFunc(object.Arguments(), func(a openapi.Argument) bool { return a.WireName == "tag[]" })]
	tests := []struct {
		op                 *openapi.Operation
		location, expected string
	}{
		{object, `["path","id"]`, "path_id"},
		{object, `["body","id"]`, "id"},
		{object, `["query","tag[]",2]`, alias.Name + "[2]"},
		{object, `["header","x-trace"]`, "X-Trace"},
		{object, `["body","lines",0,"count"]`, "lines[0].count"},
		{object, `["body","extra"]`, "extra"},
		{object, `["body"]`, "the arguments together"},
		{object, `["header","x-api-key"]`, "header.x-api-key"},
		{array, `["body",1,"id"]`, "body[1].id"},
	}
	for _, test := range tests {
		body := `{"detail":[{"type":"too_big","loc":` + test.location + `,"msg":"Too big","input":9007199254740993}]}`
		actual := decodeAndRender(t.Context(), Call{Operation: test.op}, responsetest.NewBackendResponse(422, body), Options{})
		expected := []string{"The API rejected these arguments:\n- " + test.expected + ": Too big [too_big]; received 9007199254740993", "HTTP 422 Unprocessable Entity"}
		if diff := cmp.Diff(expected, getTextBlocks(t, actual)); diff != "" || !actual.IsError {
			t.Errorf("%s (-expected +actual):\n%s", test.location, diff)
		}
	}
	for _, other := range []string{`{"detail":"no"}`, `{"detail":[{"code":1}]}`, `{"errors":[]}`, `[`} {
		if actual := getTextBlocks(t, decodeAndRender(t.Context(), Call{Operation: object}, responsetest.NewBackendResponse(422, other), Options{}))[0]; actual != other {
			t.Errorf("%s became %s", other, actual)
		}
	}
}
