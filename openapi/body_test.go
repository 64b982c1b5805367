package openapi_test

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	sentJSON = "/t\nContent-Type: application/json\n"
	sentForm = "/t\nContent-Type: application/x-www-form-urlencoded\n"
	record   = "{type: object, properties: {a: {}, b: {}}}"
)

func newBodySpec(mediaType, schema string, more ...string) testSpec {
	return testSpec{content: "'" + mediaType + "': {schema: " + schema + ", " + strings.Join(more, ", ") + "}"}
}

func newOptionalBodySpec(schema string) testSpec {
	return testSpec{route: "POST /t", operation: "requestBody: {content: {application/json: {schema: " + schema + "}}}"}
}

func TestJSONBody(t *testing.T) {
	withID := testSpec{route: "PUT /t/{id}", parameters: "{name: id, in: path, schema: {}}"}
	clash, generated := withID, withID
	clash.body, generated.body = "{properties: {id: {}}}", "{properties: {id: {readOnly: true}, at: {readOnly: true}, a: {}}}"
	runCallCases(t, []callCase{
		{"order and bytes of the call", testSpec{body: record}, nil, `{"b":[1.0,1e400],"a":null}`, sentJSON + `{"b":[1.0,1e400],"a":null}`},
		{"layout is dropped", testSpec{body: record}, nil, `{"a":[1.0 ,"\u00e9, <"],"b":{"k":` + "\n" + `1}}`, sentJSON + `{"a":[1.0,"\u00e9, <"],"b":{"k":1}}`},
		{"required and empty", testSpec{body: record}, nil, `{}`, sentJSON + `{}`},
		{"optional and empty", newOptionalBodySpec(record), nil, `{}`, "/t"},
		{"undeclared property", testSpec{body: record}, nil, `{"c\"":1}`, sentJSON + `{"c\"":1}`},
		{"alias", testSpec{body: "{properties: {'@type': {}}}"}, nil, `{"type":1}`, sentJSON + `{"@type":1}`},
		{"wire name of an alias", testSpec{body: "{properties: {'@type': {}}}"}, nil, `{"@type":1}`, `rejected: argument "@type" is named "type" in this tool`},
		{"clash", clash, nil, `{"id":2,"path_id":1}`, "/t/1\nContent-Type: application/json\n" + `{"id":2}`},
		{"record written back", generated, nil, `{"id":1,"at":2,"a":3}`, "/t/1\nContent-Type: application/json\n" + `{"at":2,"a":3}`},
		{"array", testSpec{body: "{type: array}"}, nil, `{"body":[1]}`, sentJSON + `[1]`},
		{"null", testSpec{body: "{type: [integer, 'null']}"}, nil, `{"body":null}`, sentJSON + `null`},
		{"absent", newOptionalBodySpec("{type: array}"), nil, `{}`, "/t"},
	})
}

func TestMediaChoice(t *testing.T) {
	for offered, expected := range map[string]string{
		"text/xml application/x-www-form-urlencoded application/json": "application/json",
		"application/json-patch+json text/json application/json":      "application/json",
		"application/xml application/vnd.api+json":                    "application/vnd.api+json",
		"application/json-patch+json application/merge-patch+json":    "application/merge-patch+json",
		"multipart/form-data application/x-www-form-urlencoded":       "application/x-www-form-urlencoded",
		"application/json;charset=utf-8":                              "application/json;charset=utf-8",
		"application/*+json":                                          "application/json",
		"*/*":                                                         "application/json",
	} {
		var s testSpec
		for mediaType := range strings.FieldsSeq(offered) {
			s.content += newBodySpec(mediaType, record).content + ","
		}
		o := s.loadOperation(t, nil)
		if actual := formatRequest(t, o, `{"a":1}`, nil); !strings.Contains(actual, "Content-Type: "+expected+"\n") {
			t.Errorf("of %s: actual %q, expected %s", offered, actual, expected)
		}
		if o.MergePatch() != strings.Contains(expected, "merge") {
			t.Errorf("of %s: MergePatch() = %t", offered, o.MergePatch())
		}
	}
}

func TestOtherBodies(t *testing.T) {
	form := func(encoding string) testSpec {
		return newBodySpec("application/x-www-form-urlencoded", record, "encoding: {a: {"+encoding+"}}")
	}
	const binary = "{type: string, format: binary}"
	runCallCases(t, []callCase{
		{"form", form(""), nil, `{"b":"x&y","a":[1,2]}`, sentForm + "b=x%26y&a=1&a=2"},
		{"form with null", form(""), nil, `{"a":null,"b":""}`, sentForm + "b="},
		{"form with an object", form(""), nil, `{"a":{"k":1}}`, sentForm + "a=%7B%22k%22%3A1%7D"},
		{"form with a JSON array", form("contentType: application/json"), nil, `{"a":[1]}`, sentForm + "a=%5B1%5D"},
		{"form with commas", form("explode: false"), nil, `{"a":[1,2]}`, sentForm + "a=1,2"},
		{"form with an exploded object", form("style: form"), nil, `{"a":{"k":1}}`, sentForm + "k=1"},
		{"brackets", form("style: deepObject"), nil, `{"a":[{"k":[7]}]}`, sentForm + "a%5B0%5D%5Bk%5D%5B0%5D=7"},
		{"brackets empty an array", form("style: deepObject"), nil, `{"a":[]}`, sentForm + "a="},
		{"brackets cannot carry an empty map", form("style: deepObject"), nil, `{"a":{}}`, `rejected: argument "a" is or contains`},
		{"form from a map", newBodySpec("application/x-www-form-urlencoded", "{type: object}"), nil, `{"body":{"k":1}}`, sentForm + "k=1"},
		{"text", newBodySpec("text/csv", "{type: string}"), nil, `{"body":"data:,a\n"}`, "/t\nContent-Type: text/csv\ndata:,a\n"},
		{"number as text", newBodySpec("text/plain", "{type: number}"), nil, `{"body":1.50}`, "/t\nContent-Type: text/plain\n1.50"},
		{"empty string", newBodySpec("text/*", "{}"), nil, `{"body":""}`, "/t\nContent-Type: text/plain\n"},
		{"XML", newBodySpec("application/xml", record), nil, `{"body":"<a/>"}`, "/t\nContent-Type: application/xml\n<a/>"},
		{"binary from text", newBodySpec("application/zip", "{}"), nil, `{"body":"PK"}`, "/t\nContent-Type: application/zip\nPK"},
		{"binary keeps the spec's type", newBodySpec("application/pdf", binary), nil, `{"body":"data:text/plain,a"}`, "/t\nContent-Type: application/pdf\na"},
		{"wildcard takes the file's", newBodySpec("image/*", binary), nil, `{"body":"data:image/gif;base64,R0lG"}`, "/t\nContent-Type: image/gif\nGIF"},
		{"wildcard without one", newBodySpec("*/*", binary), nil, `{"body":"a"}`, "/t\nContent-Type: application/octet-stream\na"},
	})
}

func TestMultipart(t *testing.T) {
	o := newBodySpec("multipart/form-data", `{type: object, additionalProperties: true, properties: {
  note: {type: string}, meta: {type: object}, tags: {type: array}, link: {type: object}, icon: {},
  encoded: {type: string, contentMediaType: image/png, contentEncoding: base64},
  pages: {type: array, items: {type: string, format: binary}},
  maybe: {anyOf: [{type: string, contentMediaType: application/octet-stream}, {type: "null"}]}}}`,
		"encoding: {link: {style: deepObject}, icon: {contentType: 'image/png, image/gif'}}").loadOperation(t, nil)
	const arguments = `{"note":"data:,x","meta":{"a": 1},"tags":["x",2],"link":{"to":"a&b"},"icon":"data:image/gif,GIF","encoded":"QQ==",
		"pages":["one","data:application/pdf;name=..%2Fmy%22a.pdf;base64,AAE"],"maybe":"m","gone":null,"x\"\r\ny":"z"}`
	expected := []string{
		`note, , : "data:,x"`,
		`meta, , application/json: "{\"a\":1}"`,
		`tags, , : "x"`,
		`tags, , : "2"`,
		`link[to], , : "a&b"`,
		`icon, icon.gif, image/gif: "GIF"`,
		`encoded, , : "QQ=="`,
		`pages, pages, application/octet-stream: "one"`,
		`pages, my%22a.pdf, application/pdf: "\x00\x01"`,
		`maybe, maybe, application/octet-stream: "m"`,
		`x%22%0D%0Ay, , : "z"`,
	}
	request, err := o.Request(iterateArguments(t, arguments), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, parameters, err := mime.ParseMediaType(request.Header.Get("Content-Type"))
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for reader := multipart.NewReader(bytes.NewReader(request.Body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			break
		}
		data, _ := io.ReadAll(part)
		actual = append(actual, fmt.Sprintf("%s, %s, %s: %q", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), data))
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
	if first, second := formatRequest(t, o, arguments, nil), formatRequest(t, o, arguments, nil); first != second {
		t.Error("equal calls made different requests")
	}
}

func TestFilesPreferMultipart(t *testing.T) {
	const upload = "{properties: {f: {type: string, format: binary}}}"
	s := testSpec{content: newBodySpec("application/x-www-form-urlencoded", upload).content + "," + newBodySpec("multipart/form-data", upload).content}
	if actual := formatRequest(t, s.loadOperation(t, nil), `{"f":"x"}`, nil); !strings.Contains(actual, `name="f"; filename="f"`) {
		t.Errorf("actual %s", actual)
	}
}
