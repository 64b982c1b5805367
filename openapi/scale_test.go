package openapi_test

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// repeatNumbered joins n copies of text, with # replaced by the number of each.
func repeatNumbered(n int, text string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(copies, ", ")
}

// Memory allocated is a proxy for time, which is too noisy for a test.
func TestCostIsLinear(t *testing.T) {
	for name, document := range map[string]func(n int) string{
		"cyclic schemas": func(n int) string { return buildCyclicSpec(n / 2) },
		"one id": func(n int) string {
			return header + "paths: {" + repeatNumbered(n, "/p#: {get: {operationId: a}}") + "}"
		},
		"parameters": func(n int) string {
			return testSpec{parameters: repeatNumbered(n, "{name: $p#, in: query, schema: {}}")}.String()
		},
		"allOf": func(n int) string {
			return newOptionalBodySpec("{allOf: [" + repeatNumbered(n, "{required: [f#], properties: {f#: {}, all: {minimum: #}}}") + "]}").String()
		},
		"inheritance": func(n int) string {
			chain := []string{"S0: {}"}
			for i := range 5 * n {
				chain = append(chain, fmt.Sprintf("S%d: {allOf: [{$ref: S%d}, {$ref: S%[2]d}], properties: {f%[1]d: {}}}", i+1, i))
			}
			return testSpec{body: fmt.Sprintf("{properties: {x: {$ref: S%d}}}", 5*n), schemas: strings.Join(chain, ", ")}.String()
		},
		"branches": func(n int) string {
			return testSpec{body: "{oneOf: [" + repeatNumbered(n, "{properties: {f#: {}}}") + "]}"}.String()
		},
		"shared enum": func(n int) string {
			return testSpec{body: "{properties: {" + repeatNumbered(n, "f#: {$ref: E, default: v#}") + "}}", schemas: "E: {enum: [" + repeatNumbered(n, "v#") + "]}"}.String()
		},
		"shared object": func(n int) string {
			return testSpec{body: "{properties: {" + repeatNumbered(n, "f#: {$ref: O, description: d#}") + "}}", schemas: "O: {properties: {" + repeatNumbered(n, "g#: {}") + "}}"}.String()
		},
		"shared union": func(n int) string {
			return testSpec{body: "{properties: {" + repeatNumbered(n, "f#: {$ref: U, description: d#}") + "}}", schemas: "U: {oneOf: [" + repeatNumbered(n, "{const: #, description: d}") + "]}"}.String()
		},
	} {
		small, large := measureAllocatedBytes(t, document(60)), measureAllocatedBytes(t, document(600))
		if large > 20*small {
			t.Errorf("%s: ten times the size takes %d times the memory", name, large/small)
		}
	}
}

func measureAllocatedBytes(t *testing.T, text string) uint64 {
	t.Helper()
	doc := parseDocument(t, text)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	api, err := openapi.New(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	listTools(t, api)
	o, arguments := api.Operations[0], map[string][]byte{}
	for _, argument := range o.Arguments() {
		arguments[argument.Name] = []byte("1")
	}
	if _, err := o.Request(maps.All(arguments), nil); err != nil || len(o.InputSchema()) == 0 {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
