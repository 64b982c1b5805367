package coerce_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const filterSchema = `{"type":"object","additionalProperties":false,"properties":{
	"n":{"type":"integer"},"nullable":{"type":["integer","null"]},"day":{"type":"string","format":"date"},
	"ids":{"type":"array","minItems":1,"items":{"type":["integer","null"]}},
	"owner":{"type":"object","required":["id"]},"mode":{"enum":["none","all"]},
	"nested":{"anyOf":[{"$ref":"#"},{"type":"boolean"}]}}}`

func TestOmissionPolicies(t *testing.T) {
	for _, c := range []struct {
		input, repaired string
		isEmptyValue    bool
	}{
		{`{"n":null}`, `{}`, false},
		{`{"n":"null"}`, `{}`, false},
		{`{"n":"None"}`, `{}`, false},
		{`{"nullable":"None"}`, `{"nullable":null}`, false},
		{`{"ids":[1,"null"]}`, `{"ids":[1,null]}`, false},
		{`{"nested":"{'nested': {'n': None}}"}`, `{"nested":{"nested":{}}}`, false},
		{`{"kwargs":"{\"n\":null}"}`, `{}`, false},
		{`{"kwargs":null}`, `{}`, false},
		{`{"kwargs":"None"}`, `{}`, false},
		{`{"n":{"n":null}}`, rejected, false},
		{`{"owner":{"owner":null}}`, rejected, false},
		{`{"sessionId":"a"}`, `{}`, false},
		{`{"day":"2027-01-02T18:00:00Z"}`, `{"day":"2027-01-02"}`, false},
		{`{"n":""}`, `{}`, true},
		{`{"ids":[]}`, `{}`, true},
		{`{"ids":"[]"}`, `{}`, true},
		{`{"ids":{}}`, `{}`, true},
		{`{"owner":{}}`, `{}`, true},
		{`{"params":{"nested":"{\"day\":\"\"}"}}`, `{"nested":{}}`, true},
		{`{"mode":"None"}`, rejected, false},
	} {
		expectedByDefault := c.repaired
		if c.isEmptyValue {
			expectedByDefault = rejected
		}
		assertArguments(t, filterSchema, &coerce.Options{Omission: coerce.OmitNullAndEmpty}, repairCase{c.input, c.repaired})
		assertArguments(t, filterSchema, nil, repairCase{c.input, expectedByDefault})
		assertArguments(t, filterSchema, &coerce.Options{Omission: coerce.OmitNothing}, repairCase{c.input, rejected})
	}
}

func TestOmitNothingKeepsOtherRepairs(t *testing.T) {
	assertArguments(t, filterSchema, &coerce.Options{Omission: coerce.OmitNothing},
		repairCase{`{"nullable":null}`, unchanged},
		repairCase{`{"nested":"{\"ids\":\"1\"}"}`, `{"nested":{"ids":[1]}}`},
		repairCase{`{"day":"2027-01-02T00:00:00.000Z"}`, `{"day":"2027-01-02"}`},
		repairCase{`{"n":1,"sessionId":"a","action":"b","chatInput":"c"}`, `{"n":1}`})
}

func TestArgumentOmissionAppliesToNestedValues(t *testing.T) {
	opts := &coerce.Options{Omission: coerce.OmitNullAndEmpty, ArgumentOmission: map[string]coerce.OmissionPolicy{"n": coerce.OmitNothing}}
	assertArguments(t, filterSchema, opts, repairCase{`{"n":null}`, rejected}, repairCase{`{"body":{"n":""}}`, rejected}, repairCase{`{"nested":{"n":""}}`, `{"nested":{}}`})
	opts.ArgumentOmission = map[string]coerce.OmissionPolicy{"nested": coerce.OmitNothing}
	assertArguments(t, filterSchema, opts, repairCase{`{"n":null}`, `{}`}, repairCase{`{"nested":{"n":""}}`, rejected})
}

func TestOmitNothingDoesNotAdviseRemovingAnUnknownArgument(t *testing.T) {
	schema := mustCompile(t, filterSchema, &coerce.Options{Omission: coerce.OmitNothing})
	for input, expectedHint := range map[string]string{
		`{"selector":"a=b"}`:     "more widely",
		`{"nested":{"idz":[1]}}`: `Did you mean "ids"? Without it`,
	} {
		_, err := schema.RepairArguments([]byte(input))
		if err == nil || !strings.Contains(err.Error(), expectedHint) || strings.Contains(strings.ToLower(err.Error()), "remove it") {
			t.Errorf("RepairArguments(%s) returned error %v, expected %q and no advice to remove the argument", input, err, expectedHint)
		}
	}
}

func TestWideningErrorHasNoArgumentsToSend(t *testing.T) {
	result, err := mustCompile(t, filterSchema, nil).RepairArguments([]byte(`{"nested":{"n":""},"day":"soon"}`))
	if e := checkError(t, err); !e.WidensWrite || result.JSON != nil || len(e.Problems) != 2 {
		t.Errorf("returned %s and %+v, expected no JSON, WidensWrite and 2 problems", result.JSON, e)
	}
	for _, expected := range []string{"nested.n:", `received ""`, "omit the argument if no filter is meant"} {
		if !strings.Contains(err.Error(), expected) {
			t.Errorf("error %q lacks %q", err, expected)
		}
	}
}

func TestKeepNullInMaps(t *testing.T) {
	const schema = `{"properties":{"n":` + integerSchema + `,"files":{"type":"object","additionalProperties":{"type":"object"}}},"additionalProperties":false}`
	assertArguments(t, schema, &coerce.Options{KeepNullInMaps: true},
		repairCase{`{"files":{"a":null}}`, unchanged}, repairCase{`{"n":null,"files":"{\"a\":null}"}`, `{"files":{"a":null}}`}, repairCase{`{"unknown":null}`, rejected})
}

// countLeaves counts the scalars and nested empty containers of a JSON value, also inside stringified JSON.
func countLeaves(encoded []byte) (leafCount, nullCount int) {
	var (
		content    string
		children   []json.RawMessage
		properties map[string]json.RawMessage
	)
	switch {
	case string(encoded) == "null":
		return 1, 1
	case json.Unmarshal(encoded, &content) == nil && strings.ContainsAny(content, "[{") && json.Valid([]byte(content)):
		return countLeaves([]byte(content))
	case json.Unmarshal(encoded, &children) != nil && json.Unmarshal(encoded, &properties) == nil:
		for _, property := range properties {
			children = append(children, property)
		}
	}
	if len(children) == 0 && strings.ContainsAny(string(encoded[:1]), "[{") {
		return 0, 0
	}
	for _, child := range children {
		childLeaves, childNulls := countLeaves(child)
		leafCount, nullCount = leafCount+max(childLeaves, 1), nullCount+childNulls
	}
	return max(leafCount, 1), nullCount
}

func TestOmitNothingPreservesEveryConstraint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := `{"additionalProperties":` + drawSchema(t, 2, false) + `}`
		s := mustCompile(t, schema, &coerce.Options{Omission: coerce.OmitNothing})
		for range 12 {
			input := []byte(`{"a":` + drawValue(t, 2) + `}`)
			result, _ := s.RepairArguments(input)
			if result.JSON == nil {
				continue
			}
			leavesBefore, nullsBefore := countLeaves(input)
			if leavesAfter, nullsAfter := countLeaves(result.JSON); leavesAfter < leavesBefore || nullsAfter > nullsBefore {
				t.Fatalf("%s\n%s lost a constraint as %s", schema, input, result.JSON)
			}
		}
	})
}
