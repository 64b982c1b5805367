package normalize_test

import (
	"errors"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestFormatOrigin(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"https://user:secret@API.example:443/a?b#c": "https://api.example",
		"http://api.example:80":                     "http://api.example",
		"http://api.example:":                       "http://api.example",
		"http://api.example:443":                    "http://api.example:443",
		"https://[::1]:8080/":                       "https://[::1]:8080",
	} {
		u, err := url.Parse(rawURL)
		if err != nil {
			t.Fatal(err)
		}
		if actual := normalize.FormatOrigin(u); actual != expected {
			t.Errorf("FormatOrigin(%s) = %s, expected %s", rawURL, actual, expected)
		}
	}
}

func TestLoadReturnsPublicErrorType(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"api.yaml": buildSpec("3.1.0", ""), "invalid.json": "{\"a\":\n}",
		"overlay.yaml": "overlay: 1.0.0\nactions: [{target: $.missing, remove: true}]",
	})
	invalidPath, overlayPath := filepath.Join(directory, "invalid.json"), filepath.Join(directory, "overlay.yaml")
	serverURL, _ := servePages(t, nil)
	for _, test := range []struct {
		name, location string
		overlays       []string
		file           string
		line           int
	}{
		{"syntax error", invalidPath, nil, invalidPath, 2},
		{"failed probe", serverURL + "/a", nil, serverURL + "/a", 0},
		{"overlay", filepath.Join(directory, "api.yaml"), []string{overlayPath}, overlayPath, 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := normalize.Load(t.Context(), test.location, &normalize.Options{Overlays: test.overlays})
			if actual, ok := errors.AsType[*normalize.Error](err); !ok || actual.File != test.file || actual.Line != test.line {
				t.Errorf("actual %#v, expected a *normalize.Error at %s:%d", err, test.file, test.line)
			}
			if errors.Is(err, normalize.ErrUnmatchedRestriction) != (test.overlays != nil) {
				t.Errorf("unexpected cause: %v", err)
			}
		})
	}
}

func TestNodeKinds(t *testing.T) {
	values := parseSpec(t, buildSpec("3.1.0", `x-v: {"null": null, boolean: true, number: 1, string: a, array: [], object: {}}`)).Root().Get("x-v")
	for name, expected := range map[string]normalize.Kind{
		"missing": normalize.Missing, "null": normalize.Null, "boolean": normalize.Bool, "number": normalize.Number,
		"string": normalize.String, "array": normalize.Array, "object": normalize.Object,
	} {
		if actual := values.Get(name).Kind(); actual != expected || actual.String() != name {
			t.Errorf("the kind of %q is %d (%[2]s), expected %d", name, actual, expected)
		}
	}
}
