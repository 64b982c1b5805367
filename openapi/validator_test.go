package openapi_test

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// TestIndependentValidator has kin-openapi decode our requests. Each schema
// allows only the value that is sent, so acceptance shows that it was serialized intact.
func TestIndependentValidator(t *testing.T) {
	const (
		text        = "{type: string, enum: ['a b&c']}"
		array       = "{type: array, minItems: 2, maxItems: 2, items: {type: integer, enum: [1, 2]}}"
		object      = "{type: object, required: [x, y], properties: {x: {type: integer, enum: [1]}, y: {type: string, enum: [z]}}}"
		writeNested = "{type: object, required: [o, l], properties: {o: " + object + ", l: " + array + "}}"
		fields      = "{type: object, required: [s, l], properties: {s: " + text + ", l: " + array + "}}"
	)
	values := map[string]string{text: `"a b&c"`, array: `[1,2]`, object: `{"x":1,"y":"z"}`, writeNested: `{"o":{"x":1,"y":"z"},"l":[1,2]}`}
	var cases []callCase
	parameter := func(location, style string, explodes []string, schemas ...string) {
		for _, explode := range explodes {
			for _, schema := range schemas {
				s := newParameterSpec(location)
				s.parameters = "{name: p, required: true, in: " + location + ", style: " + style + ", explode: " + explode + ", schema: " + schema + "}"
				cases = append(cases, callCase{spec: s, arguments: `{"p":` + values[schema] + `}`})
			}
		}
	}
	both := []string{"false", "true"}
	parameter("path", "simple", both, text, array, object)
	parameter("path", "label", both, text, array, object)
	parameter("path", "matrix", both, text, array, object)
	parameter("query", "form", both, text, array, object)
	parameter("query", "spaceDelimited", both, array)
	parameter("query", "pipeDelimited", both, array)
	parameter("query", "deepObject", both[1:], object, writeNested)
	parameter("header", "simple", both, text, array, object)
	parameter("cookie", "form", both[:1], array, object)
	const someFields = `{"s":"a b&c","l":[1,2]}`
	cases = append(cases,
		callCase{spec: testSpec{parameters: "{name: p, in: query, required: true, content: {application/json: {schema: " + writeNested + "}}}"}, arguments: `{"p":` + values[writeNested] + `}`},
		callCase{spec: newBodySpec("application/json", writeNested), arguments: values[writeNested]},
		callCase{spec: newBodySpec("application/x-www-form-urlencoded", fields), arguments: someFields},
		callCase{spec: newBodySpec("application/x-www-form-urlencoded", fields, "encoding: {l: {style: pipeDelimited, explode: false}}"), arguments: someFields},
		callCase{spec: newBodySpec("multipart/form-data", fields), arguments: someFields},
		callCase{spec: newBodySpec("multipart/form-data", "{type: object, required: [o, f], properties: {o: "+object+", f: {type: string, format: binary, enum: [hi]}}}"), arguments: `{"o":{"x":1,"y":"z"},"f":"data:;base64,aGk="}`},
		callCase{spec: newBodySpec("text/plain", text), arguments: `{"body":"a b&c"}`},
		callCase{spec: newBodySpec("application/octet-stream", "{type: string, format: binary, enum: [hi]}"), arguments: `{"body":"data:,hi"}`},
	)
	for _, c := range cases {
		c.spec.version = "3.0.3"
		if err := validateRequest(t, c); err != nil {
			t.Errorf("%s%s: %v", c.spec.parameters, c.spec.content, err)
		}
	}
}

func validateRequest(t *testing.T, c callCase) error {
	t.Helper()
	built, err := c.spec.loadOperation(t, nil).Request(iterateArguments(t, c.arguments), nil)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(t.Context(), built.Method, "http://localhost"+built.Path+"?"+built.Query, bytes.NewReader(built.Body))
	if err != nil {
		return err
	}
	request.Header = built.Header
	doc, err := openapi3.NewLoader().LoadFromData([]byte(c.spec.String()))
	if err != nil {
		return err
	}
	router, err := legacy.NewRouter(doc)
	if err != nil {
		return err
	}
	route, pathValues, err := router.FindRoute(request)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateRequest(t.Context(), &openapi3filter.RequestValidationInput{Request: request, PathParams: pathValues, Route: route})
}
