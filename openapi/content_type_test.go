package openapi_test

import (
	"strings"
	"testing"
)

const kubernetesPatches = "application/apply-patch+cbor: {schema: {type: object}}, application/apply-patch+yaml: {schema: {type: object}}, " +
	"application/json-patch+json: {schema: {type: object}}, application/merge-patch+json: {schema: {type: object}}, " +
	"application/strategic-merge-patch+json: {schema: {type: object}}"

func assertContains(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%s is missing from %s", fragment, text)
		}
	}
}

func TestContentTypeSelectsTheBody(t *testing.T) {
	patch := testSpec{route: "PATCH /t", content: kubernetesPatches}
	flat := testSpec{route: "PATCH /t", content: "application/merge-patch+json: {schema: " + record + "}, application/json-patch+json: {schema: {type: array}}"}
	images := testSpec{content: "image/png: {}, image/jpeg: {}"}
	const sent = "/t\nContent-Type: "
	runCallCases(t, []callCase{
		{"default", patch, nil, `{"body":{"a":null}}`, sent + "application/strategic-merge-patch+json\n" + `{"a":null}`},
		{"merge", patch, nil, `{"body":{},"_content_type":"application/merge-patch+json"}`, sent + "application/merge-patch+json\n{}"},
		{"apply", patch, nil, `{"_content_type":"application/apply-patch+yaml","body":{"a":1}}`, sent + "application/apply-patch+yaml\n" + `{"a":1}`},
		{"undeclared", patch, nil, `{"_content_type":"text/html","body":{}}`, `rejected: argument "_content_type" must be one of`},
		{"flat default", flat, nil, `{"a":1}`, sent + "application/merge-patch+json\n" + `{"a":1}`},
		{"array beside flat", flat, nil, `{"_content_type":"application/json-patch+json","body":[]}`, sent + "application/json-patch+json\n[]"},
		{"image", images, nil, `{"_content_type":"image/jpeg","body":"data:,a"}`, sent + "image/jpeg\na"},
		{"image by its data URL", images, nil, `{"body":"data:image/jpeg,a"}`, sent + "image/jpeg\na"},
	})
	plain, _ := flat.loadOperation(t, nil).PlainSchema()
	assertContains(t, string(plain), `"body":{"type":"array"`, "Only with _content_type application/json-patch+json")
}

func TestContentTypeSchemas(t *testing.T) {
	o := testSpec{route: "PATCH /t", content: kubernetesPatches}.loadOperation(t, nil)
	plain, _ := o.PlainSchema()
	assertContains(t, string(plain), `"_content_type":{"type":"string","enum":["application/strategic-merge-patch+json"`, `"body":{"anyOf"`, `"op"`)
	assertContains(t, string(o.FullShape(4000)), "Default: application/strategic-merge-patch+json.")
	jsonPatch := o.WithContentType("application/json-patch+json")
	assertContains(t, string(jsonPatch.InputSchema()), `"body":{"type":"array"`)
	if !o.MergePatch() || jsonPatch.MergePatch() {
		t.Errorf("MergePatch() = %t for the default and %t for JSON Patch", o.MergePatch(), jsonPatch.MergePatch())
	}
}

func TestEquivalentMediaTypesHaveNoContentTypeArgument(t *testing.T) {
	var s testSpec
	for _, mediaType := range []string{"application/json-patch+json", "application/json", "text/plain", "application/xml", "application/*+json"} {
		s.content += newBodySpec(mediaType, record).content + ","
	}
	if contentTypes := s.loadOperation(t, nil).ContentTypes(); contentTypes != nil {
		t.Errorf("ContentTypes() = %q", contentTypes)
	}
}
