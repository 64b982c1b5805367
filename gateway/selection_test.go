package gateway_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestFiltersSelectOperations(t *testing.T) {
	for _, tc := range []struct{ include, exclude, expected string }{
		{include: "lamps", expected: "list_lamps get_lamp delete_lamp"},
		{include: "tag:orders,tag:admin", expected: "create_order list_keys"},
		{include: "list_*", exclude: "/admin/*", expected: "list_lamps"},
		{include: "GET /lamps*", expected: "list_lamps get_lamp"},
		{include: "path:/lamps/{id}", exclude: "method:delete", expected: "get_lamp"},
		{exclude: "GET,name:create_?rder", expected: "delete_lamp"},
		{include: "get*", expected: "get_lamp"},
		{include: "DEL*,method: p*", expected: "delete_lamp create_order"},
		{exclude: "/admn/*", expected: `the filter "/admn/*" matches no operation by tag, method, path or name`},
		{include: "tag:list_lamps", expected: `the filter "tag:list_lamps" matches no operation by tag, method, path or name`},
		{include: "orders", exclude: "POST", expected: "the filters leave no operation to serve"},
	} {
		list := func(patterns string) []string {
			return strings.FieldsFunc(patterns, func(r rune) bool { return r == ',' })
		}
		for _, shared := range []bool{false, true} {
			api, opts := gateway.API{Spec: shopSpec}, gateway.Options{ListOnly: true}
			if shared {
				opts.Include, opts.Exclude = list(tc.include), list(tc.exclude)
			} else {
				api.Include, api.Exclude = list(tc.include), list(tc.exclude)
			}
			var actual string
			if g, err := gateway.New(t.Context(), []gateway.API{api}, &opts); err != nil {
				actual = err.Error()
			} else {
				actual = listToolNames(t.Context(), g)
				g.Close()
			}
			if actual != tc.expected {
				t.Errorf("include %q, exclude %q: got %q, expected %q", tc.include, tc.exclude, actual, tc.expected)
			}
		}
	}
}

func TestHiddenOperationIsUnreachable(t *testing.T) {
	for name, tc := range map[string]struct {
		api gateway.API
		who *caller.Caller
	}{
		"excluded":       {api: gateway.API{Exclude: []string{"DELETE"}}},
		"read-only":      {api: gateway.API{ReadOnly: true}},
		"limited caller": {who: &caller.Caller{ReadOnly: true}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := caller.NewContext(t.Context(), tc.who)
			listed, _ := openShopGateway(t, tc.api, nil)
			g, backend := openShopGateway(t, tc.api, &gateway.Options{Tools: gateway.ToolsSearch})
			_, typo := g.Call(ctx, "delete_lam", nil)
			shown := listToolNames(ctx, listed) + mustCall(ctx, t, g, "search_operations", `{"query":"delete a lamp"}`).Text() + typo.Error()
			if strings.Contains(shown, "delete_lamp") {
				t.Errorf("shown: %s", shown)
			}
			for tool, arguments := range map[string]string{
				"delete_lamp":          `{"id":1}`,
				"describe_operation":   `{"name":"delete_lamp"}`,
				"call_read_operation":  `{"name":"delete_lamp","arguments":{"id":1}}`,
				"call_write_operation": `{"name":"DELETE /lamps/{id}","arguments":{"id":1}}`,
			} {
				if result, err := g.Call(ctx, tool, []byte(arguments)); err == nil && !result.Refused {
					t.Errorf("%s: %s", tool, result.Text())
				}
			}
			if sent := backend.takeRequests(); sent != "" {
				t.Errorf("sent %s", sent)
			}
		})
	}
}

func TestEachAPIGetsOnlyItsOwnCredentials(t *testing.T) {
	spec := []byte(`{"openapi":"3.0.3","info":{"title":"T","version":"1"},"security":[{"main":[]}],
		"components":{"securitySchemes":{"main":{"type":"http","scheme":"bearer"}}},
		"paths":{"/me":{"get":{"operationId":"me"}}}}`)
	variables := map[string]string{"GATEWAY_TOKEN": "any", "GATEWAY_AUTH_MAIN": "any", "GATEWAY_CRM_TOKEN": "c", "GATEWAY_MY_BANK_AUTH_MAIN": "b"}
	backend := newRecordingBackend(t)
	var apis []gateway.API
	for _, name := range []string{"crm", "my-bank", "third"} {
		apis = append(apis, gateway.API{Name: name, SpecData: spec, BaseURL: backend.URL + "/" + name})
	}
	g := openGateway(t, &gateway.Options{Getenv: func(name string) string { return variables[name] }}, apis...)
	for _, tool := range g.Tools(t.Context()) {
		mustCall(t.Context(), t, g, tool.Name, `{}`)
	}
	if actual, expected := listToolNames(t.Context(), g), "crm_me my-bank_me third_me"; actual != expected {
		t.Errorf("tools %q, expected %q", actual, expected)
	}
	if actual, expected := backend.takeRequests(), "GET /crm/me Bearer c\nGET /my-bank/me Bearer b\nGET /third/me"; actual != expected {
		t.Errorf("sent %q, expected %q", actual, expected)
	}
}

func TestASharedExclusionThatCannotBeCheckedServesNothing(t *testing.T) {
	backend := newRecordingBackend(t)
	backend.Close()
	for exclude, expected := range map[string]string{"/admn/*": "gateway_status", "/lamps*": "up_create_order up_list_keys gateway_status"} {
		g := openGateway(t, &gateway.Options{Exclude: []string{exclude}},
			gateway.API{Name: "up", Spec: shopSpec, BaseURL: backend.URL}, gateway.API{Name: "down", Spec: backend.URL})
		if actual := listToolNames(t.Context(), g); actual != expected {
			t.Errorf("exclude %s: tools %q, expected %q", exclude, actual, expected)
		}
	}
}
