package config

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestAPIsAreNamedAfterTheirLocations(t *testing.T) {
	for specs, expected := range map[string]string{
		"Billing.v2.yaml crm/openapi.json eu=shop.yaml":                            "billing_v2 crm eu",
		"https://api.example.com/ http://127.0.0.1:8000/docs":                      "example local8000",
		"billing/api.yaml crm/api.yaml shop.yaml":                                  "billing crm shop",
		"shop=eu/shop.yaml us/shop.yaml":                                           "shop us",
		"http://localhost:80/crm/openapi.json http://localhost:80/hr/openapi.json": "crm hr",
		"https://one.example/api.json https://two.example/api.json":                "one two",
	} {
		var apis []gateway.API
		for spec := range strings.FieldsSeq(specs) {
			name, location := splitSpec(spec)
			apis = append(apis, gateway.API{Name: name, Spec: location})
		}
		assignAPINames(apis)
		var names []string
		for _, api := range apis {
			names = append(names, api.Name)
		}
		if actual := strings.Join(names, " "); actual != expected {
			t.Errorf("%s: actual %q, expected %q", specs, actual, expected)
		}
	}
}
