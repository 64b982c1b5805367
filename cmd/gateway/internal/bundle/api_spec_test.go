package bundle

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestBundleRejectsFixedArgumentOfOmittedOperation(t *testing.T) {
	loaded := gateway.LoadedAPI{API: gateway.API{Set: map[string]string{"owner": "ann"}}}
	err := checkBundleSpec(t.Context(), loaded, []byte("{openapi: 3.1.0, paths: {/a: {get: {}}}}"))
	if err == nil || !strings.Contains(err.Error(), "--set owner") {
		t.Errorf("actual %v, expected an error that names --set owner", err)
	}
}

func TestServerURLWithTokenNeedsBaseURL(t *testing.T) {
	const directory = "http://127.0.0.1:1/4f9a1c77d2e04b6a"
	_, err := redactServerURLs([]byte(`{"servers":[{"url":"`+directory+`/v1"}]}`), gateway.API{Spec: directory + "/openapi.json"})
	if err == nil || !strings.Contains(err.Error(), "pass --base-url") {
		t.Errorf("error without a base URL = %v, expected one that names --base-url", err)
	}
}

func TestBundleRejectsConfirmationPatternOfOmittedOperation(t *testing.T) {
	apis, specs := []gateway.LoadedAPI{{}}, [][]byte{[]byte("{openapi: 3.1.0, paths: {/a: {get: {}}}}")}
	if err := checkConfirmationPatterns(t.Context(), []string{"writes", "GET"}, apis, specs); err != nil {
		t.Error(err)
	}
	err := checkConfirmationPatterns(t.Context(), []string{"DELETE"}, apis, specs)
	if err == nil || !strings.Contains(err.Error(), "--confirm") {
		t.Errorf("actual %v, expected an error that names --confirm", err)
	}
}
