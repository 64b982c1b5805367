package openapi_test

import "testing"

func TestDeleteOptionsInQueryAndBody(t *testing.T) {
	buildSpec := func(method, bodyRequired string) testSpec {
		return testSpec{
			route:      method + " /t",
			parameters: "{name: dryRun, in: query, schema: {type: string}}, {name: selector, in: query, schema: {type: string}}",
			operation: "requestBody: {required: " + bodyRequired +
				", content: {application/json: {schema: {properties: {dryRun: {type: string}, policy: {type: string}}}}}}",
		}
	}
	const jsonHeader, splitOptions = "\nContent-Type: application/json\n", `{"query_dryRun":"All","policy":"a"}`
	deletion := buildSpec("DELETE", "false")
	runCallCases(t, []callCase{
		{"split between query and body", deletion, nil, splitOptions, `rejected: argument "query_dryRun" may be ignored`},
		{"null in the body", deletion, nil, `{"query_dryRun":"All","dryRun":null}`, `rejected: argument "query_dryRun" may be ignored`},
		{"query only", deletion, nil, `{"query_dryRun":"All"}`, "/t?dryRun=All"},
		{"body only", deletion, nil, `{"dryRun":"All","policy":"a"}`, "/t" + jsonHeader + `{"dryRun":"All","policy":"a"}`},
		{"both locations", deletion, nil, `{"query_dryRun":"All","dryRun":"All"}`, "/t?dryRun=All" + jsonHeader + `{"dryRun":"All"}`},
		{"parameter without a body property", deletion, nil, `{"selector":"x","policy":"a"}`, "/t?selector=x" + jsonHeader + `{"policy":"a"}`},
		{"required body", buildSpec("DELETE", "true"), nil, splitOptions, "/t?dryRun=All" + jsonHeader + `{"policy":"a"}`},
		{"PATCH", buildSpec("PATCH", "false"), nil, splitOptions, "/t?dryRun=All" + jsonHeader + `{"policy":"a"}`},
	})
}
