package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// loadTenantAPI returns operations that share the operationId "get". Only the last has the argument "limit".
func loadTenantAPI(t *testing.T, operationCount int) *openapi.API {
	var paths strings.Builder
	for i := range operationCount {
		parameters := "{name: tenant, in: query, schema: {type: string}}"
		if i == operationCount-1 {
			parameters += ", {name: limit, in: query, schema: {type: integer}}"
		}
		fmt.Fprintf(&paths, "/items%d: {get: {operationId: get, parameters: [%s]}}, ", i, parameters)
	}
	return loadAPI(t, "openapi: 3.1.0\ninfo: {title: T, version: '1'}\npaths: {"+paths.String()+"}", nil)
}

func restrictToFirstOperation(api *openapi.API, set map[string]string) (*openapi.API, error) {
	return api.WithRestriction(openapi.Restriction{IsFilteredOut: func(o *openapi.Operation) bool { return o.Path != "/items0" }, Set: set})
}

func TestWithRestrictionKeepsNamesAndChecksFilteredOperations(t *testing.T) {
	api := loadTenantAPI(t, 3)
	restricted, err := restrictToFirstOperation(api, map[string]string{"tenant": "acme", "limit": "5"})
	if err != nil || !restricted.HasFixedArgument("limit") {
		t.Fatalf("expected limit to be a fixed argument, received the error %v", err)
	}
	for i, o := range restricted.Operations {
		if o.Name != api.Operations[i].Name || !o.SharesName("get") {
			t.Errorf("%s became %s, or no longer shares its operationId", api.Operations[i].Name, o.Name)
		}
	}
	if _, err := restrictToFirstOperation(api, map[string]string{"tenant": "acme", "limit": "many"}); err == nil {
		t.Error("expected an error for a limit that is not an integer")
	}
}

func TestWithRestrictionOnlyCopiesFilteredOperations(t *testing.T) {
	const operationCount = 200
	api := loadTenantAPI(t, operationCount)
	allocationCount := testing.AllocsPerRun(1, func() {
		if _, err := restrictToFirstOperation(api, map[string]string{"tenant": "acme"}); err != nil {
			t.Fatal(err)
		}
	})
	if allocationCount > 2*operationCount {
		t.Errorf("%v allocations for %d operations, expected at most two for each", allocationCount, operationCount)
	}
}
