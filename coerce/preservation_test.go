package coerce_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestNumberBecomesStringOnlyIfTheFormatAllows(t *testing.T) {
	assertValues(t, `{"type":"string","format":"int-or-string"}`, repairCase{`8080`, unchanged}, repairCase{`"8080"`, unchanged}, repairCase{`"http"`, unchanged}, repairCase{`1.5`, rejected})
	for _, format := range []string{"int64", "decimal", "password", "vendor-id"} {
		assertValues(t, `{"type":"string","format":"`+format+`"}`, repairCase{`12`, `"12"`})
	}
	for _, format := range []string{"duration", "time", "uuid", "email", "uri", "byte"} {
		assertValues(t, `{"type":"string","format":"`+format+`"}`, repairCase{`3600`, rejected}, repairCase{`true`, rejected}, repairCase{`"3600"`, unchanged})
	}
	assertValues(t, `{"type":"string","format":"duration","pattern":"^\\d+$"}`, repairCase{`3600`, `"3600"`})
	for _, schema := range []string{`{"type":"string","format":"duration"}`, `{"anyOf":[{"type":"string","format":"duration"},{"type":"null"}]}`} {
		if _, err := mustCompile(t, schema, nil).Repair([]byte(`3600`)); err == nil || !strings.Contains(err.Error(), `"PT1H30M"`) {
			t.Errorf("%s: error %v lacks an example", schema, err)
		}
	}
}

func TestDateInTheLayoutOfAnExampleIsUnchanged(t *testing.T) {
	const dateTime = `"type":"string","format":"date-time"`
	assertValues(t, `{`+dateTime+`,"examples":["2019-09-15"]}`,
		repairCase{`"2027-03-29"`, unchanged}, repairCase{`"2027-02-30"`, rejected}, repairCase{`"2027-03-29T10:00:00Z"`, unchanged},
		repairCase{`"2027-03-29 10:00"`, `"2027-03-29T10:00:00"`})
	assertValues(t, `{`+dateTime+`,"example":"2021-01-17T12:34:00.000+0000"}`,
		repairCase{`"2027-01-02T10:00:00.000+0000"`, unchanged}, repairCase{`"2027-01-02T10:00:00.5-0500"`, unchanged}, repairCase{`"2027-01-02T25:00:00.000+0000"`, rejected})
	assertValues(t, `{`+dateTime+`,"default":"2019-05-02 20:04:10"}`, repairCase{`"2027-01-02 10:00:00"`, unchanged})
	assertValues(t, `{`+dateTime+`,"examples":["Tue, 15 Nov 1994 08:12:31 GMT"]}`, repairCase{`"Sat, 02 Jan 2027 10:00:00 GMT"`, unchanged})
	assertValues(t, `{`+dateTime+`,"examples":["string"]}`, repairCase{`"tomorrow"`, rejected})
	assertValues(t, `{"anyOf":[{`+dateTime+`},{"type":"null"}],"examples":["2019-09-15"]}`, repairCase{`"2027-03-29"`, unchanged})
	assertValues(t, `{"anyOf":[{"type":"integer"},{"type":"null"}],"examples":["2019-09-15"]}`, repairCase{`"2027-03-29"`, rejected})
	assertValues(t, `{"type":"string","format":"date","examples":["2019-09-15T00:00:00Z"]}`, repairCase{`"2027-03-29T10:00:00Z"`, unchanged})
	assertValues(t, `{"type":"string","format":"date","examples":["12/25/2019"]}`, repairCase{`"01/02/2027"`, unchanged})
}

func TestLocalMidnightAddsNoZone(t *testing.T) {
	assertArguments(t, `{"properties":{"at":{"type":"string","format":"date-time"}}}`, &coerce.Options{LocalMidnight: true},
		repairCase{`{"at":"2027-01-02"}`, `{"at":"2027-01-02T00:00:00"}`}, repairCase{`{"at":"2027-01-02 10:00Z"}`, `{"at":"2027-01-02T10:00:00Z"}`})
}

func TestEmptyObjectIsNotWrappedInArray(t *testing.T) {
	assertValues(t, buildArraySchema(`{"type":"object"}`), repairCase{`{}`, rejected}, repairCase{`"{}"`, rejected}, repairCase{`{"item":{}}`, rejected}, repairCase{`[{}]`, unchanged})
}

func TestObjectThatRepeatsItsArgumentNameIsUnwrapped(t *testing.T) {
	const schema = `{"properties":{
		"rows":{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"}}}},
		"optional":{"anyOf":[{"type":"array","items":{"type":"object"}},{"type":"null"}]},
		"tags":{"type":"array","items":{"type":"object","properties":{"tags":{}}}},
		"owner":{"type":"object","required":["id"]},"open":{"type":"object"},
		"encoded":{"type":"string","contentMediaType":"application/json"}}}`
	assertArguments(t, schema, nil,
		repairCase{`{"rows":{"rows":[{"text":1}]}}`, `{"rows":[{"text":"1"}]}`},
		repairCase{`{"rows":"{\"rows\":[{\"text\":\"a\"}]}"}`, `{"rows":[{"text":"a"}]}`},
		repairCase{`{"rows":{"rows":{"text":"a"}}}`, `{"rows":[{"text":"a"}]}`},
		repairCase{`{"rows":{"rows":[]}}`, `{"rows":[]}`},
		repairCase{`{"rows":{"rows":5}}`, rejected},
		repairCase{`{"optional":{"optional":[{"a":1}]}}`, `{"optional":[{"a":1}]}`},
		repairCase{`{"tags":{"tags":"a"}}`, `{"tags":[{"tags":"a"}]}`},
		repairCase{`{"tags":{"tags":[{"tags":"a"}]}}`, rejected},
		repairCase{`{"owner":{"owner":{"id":1}}}`, `{"owner":{"id":1}}`},
		repairCase{`{"open":{"open":{"id":1}}}`, unchanged},
		repairCase{`{"encoded":{"encoded":1}}`, `{"encoded":"{\"encoded\":1}"}`})
}
