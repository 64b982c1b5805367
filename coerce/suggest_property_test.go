package coerce_test

import (
	"strings"
	"testing"
)

func TestHintsNameTheIntendedProperty(t *testing.T) {
	const filter = `{"anyOf":[{"type":"object","properties":{"state":{}}},{"type":"null"}]}`
	schema := mustCompile(t, `{"type":"object","additionalProperties":false,"required":["index"],"properties":{
		"index":{"type":"integer"},"page":{"type":"integer"},"limit":{"type":"integer"},"q":{"type":"string"},
		"flow_runs":`+filter+`,"task_runs":`+filter+`}}`, nil)
	for arguments, expected := range map[string]string{
		`{"index":1,"per_page":100}`:       `received 100. Did you mean "limit"?`,
		`{"index":1,"query":"a"}`:          `Did you mean "q"?`,
		`{"index":1,"q":"a","search":"b"}`: `received "b". Remove it.`,
		`{"index":1,"state":"FAILED"}`:     `Did you mean "flow_runs.state" or "task_runs.state"?`,
		`{"issue_number":77}`:              `Did you mean "index"?`,
		`{"title":"a"}`:                    `received "a". Remove it.`,
		`{"index":1,"q":["bug","docs"]}`:   `join the items`,
		`{"index":1,"q":{"a":1,"b":2}}`:    `Send the text itself`,
	} {
		if _, err := schema.RepairArguments([]byte(arguments)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected an error with %s", arguments, err, expected)
		}
	}
}
