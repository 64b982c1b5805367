package gateway_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const tenantSpec = `
openapi: 3.1.0
info: {title: Tenants, version: "1"}
paths:
  /notes/{id}:
    get:
      operationId: get_note
      tags: [notes]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: tenant, in: query, schema: {type: [integer, "null"]}}
  /notes/export:
    get: {operationId: export_notes, tags: [exports]}
  /notes:
    post:
      operationId: create_note
      tags: [notes]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              items:
                oneOf:
                  - {type: object, required: [text], properties: {text: {type: string}, tenant: {type: integer}}}
                  - {type: object, required: [url], properties: {url: {type: string}, tenant: {type: integer}}}
`

func openTenantGateway(t *testing.T, mode gateway.ToolMode) (*gateway.Gateway, *recordingBackend) {
	t.Helper()
	return openShopGateway(t, gateway.API{SpecData: []byte(tenantSpec)}, &gateway.Options{Tools: mode, Roles: []gateway.Role{
		{Name: "admin", Claim: "realm.groups=admin"},
		{Name: "member", Claim: "https://example.com/groups=member", Exclude: []string{"exports"}, SetFromClaims: map[string]string{"tenant": "tid"}},
		{Name: "viewer", Scope: "view", ReadOnly: true, Set: map[string]string{"tenant": "5"}},
		{Name: "robot", Token: "robot-token", Include: []string{"exports"}},
	}})
}

func newRoleContext(t *testing.T, role, claims string) context.Context {
	t.Helper()
	return caller.NewContext(t.Context(), &caller.Caller{Role: role, Claims: []byte(claims)})
}

func TestRoleHidesOperationsOnEveryRoute(t *testing.T) {
	g, backend := openTenantGateway(t, gateway.ToolsSearch)
	admin, member := newRoleContext(t, "admin", ""), newRoleContext(t, "member", `{"tid":7}`)
	for _, call := range [][2]string{
		{"search_operations", `{"query":"export notes"}`},
		{"describe_operation", `{"name":"GET /notes/export"}`},
		{"call_read_operation", `{"name":"export_note"}`},
		{"call_read_operation", `{"name":"export_nots"}`},
	} {
		assertContains(t, mustCall(admin, t, g, call[0], call[1]).Text(), "export_notes")
		if text := mustCall(member, t, g, call[0], call[1]).Text(); strings.Contains(text, "export_notes") {
			t.Errorf("%s names an excluded operation: %s", call, text)
		}
	}
	if _, err := g.Call(member, "export_notes", nil); !errors.Is(err, gateway.ErrUnknownTool) {
		t.Errorf("calling an excluded operation returned %v", err)
	}
	assertContains(t, mustCall(member, t, g, "get_note", `{"id":"export"}`).Text(), "another operation, which is not available")
	if sent := backend.takeRequests(); sent != "" {
		t.Errorf("sent %s", sent)
	}
	if description := g.Tools(member)[0].Description; strings.Contains(description, "exports") {
		t.Errorf("the search tool names an excluded tag: %s", description)
	}
	if names := listToolNames(newRoleContext(t, "viewer", ""), g); strings.Contains(names, "write") {
		t.Errorf("a read-only role lists %s", names)
	}
}

func TestCallerWithoutRoleGetsNothing(t *testing.T) {
	g, _ := openTenantGateway(t, gateway.ToolsSearch)
	for _, ctx := range []context.Context{t.Context(), newRoleContext(t, "", "")} {
		_, err := g.Call(ctx, "export_notes", nil)
		if names := listToolNames(ctx, g); names != "" || !errors.Is(err, gateway.ErrUnknownTool) || len(g.Search(ctx, "notes", 0)) > 0 {
			t.Errorf("listed %q, and the call returned %v", names, err)
		}
	}
}

func TestRoleFixesArguments(t *testing.T) {
	g, backend := openTenantGateway(t, gateway.ToolsAll)
	for _, test := range []struct{ role, claims, tool, arguments, expectedRequest string }{
		{"viewer", "", "get_note", `{"id":"a"}`, "GET /notes/a?tenant=5"},
		{"admin", "", "get_note", `{"id":"a","tenant":1}`, "GET /notes/a?tenant=1"},
		{"member", `{"tid":7}`, "get_note", `{"id":"a"}`, "GET /notes/a?tenant=7"},
		{"member", `{"tid":"9007199254740993"}`, "get_note", `{"id":"a"}`, "GET /notes/a?tenant=9007199254740993"},
		{"member", `{"tid":7}`, "create_note", `{"body":[{"url":"u"}]}`, `POST /notes [{"url":"u","tenant":7}]`},
		{"member", `{"tid":7}`, "create_note", `{"body":[{"url":"u","tenant":8}]}`, ""},
		{"member", `{"tid":7}`, "get_note", `{"id":"a","tenant":8}`, ""},
		{"member", `{}`, "get_note", `{"id":"a"}`, ""},
		{"member", `{"tid":""}`, "get_note", `{"id":"a"}`, ""},
		{"member", `{"tid":"null"}`, "get_note", `{"id":"a"}`, ""},
		{"member", `{"tid":"seven"}`, "get_note", `{"id":"a"}`, ""},
		{"member", `{"tid":[7,8]}`, "get_note", `{"id":"a"}`, ""},
	} {
		result := mustCall(newRoleContext(t, test.role, test.claims), t, g, test.tool, test.arguments)
		if sent := backend.takeRequests(); sent != test.expectedRequest || result.Refused != (sent == "") {
			t.Errorf("%+v: sent %q with the result %s", test, sent, result.Text())
		}
	}
	for _, tool := range g.Tools(newRoleContext(t, "member", "")) {
		if strings.Contains(string(tool.InputSchema), `"tenant"`) {
			t.Errorf("%s advertises a fixed argument: %s", tool.Name, tool.InputSchema)
		}
	}
}

func TestErrorIdentifiesFixedArgument(t *testing.T) {
	g, _ := openTenantGateway(t, gateway.ToolsAll)
	for role, claims := range map[string]string{"viewer": "", "member": `{"tid":7}`} {
		result := mustCall(newRoleContext(t, role, claims), t, g, "get_note", `{"id":"a","tenant":8,"other":9}`)
		assertContains(t, result.Text(), "received 8. It is set by the server's configuration", "received 9. Remove it.")
	}
}

func TestInvalidRoleFailsStartup(t *testing.T) {
	for expected, role := range map[string]gateway.Role{
		"exactly one":          {Scope: "a", Token: "b"},
		"name=value":           {Claim: "groups"},
		"matches no operation": {Scope: "a", Exclude: []string{"exprots"}},
		"include is empty":     {Scope: "a", Include: []string{}},
		"set tenat":            {Scope: "a", SetFromClaims: map[string]string{"tenat": "tid"}},
		"argument's type":      {Scope: "a", Set: map[string]string{"tenant": "five"}},
		"static token":         {Token: "a", SetFromClaims: map[string]string{"tenant": "tid"}},
	} {
		role.Name = "broken"
		apis := []gateway.API{{SpecData: []byte(tenantSpec), BaseURL: "http://127.0.0.1:1"}}
		if g, err := gateway.New(t.Context(), apis, &gateway.Options{Roles: []gateway.Role{role}}); err == nil {
			g.Close()
			t.Errorf("%+v was accepted", role)
		} else {
			assertContains(t, err.Error(), "role broken", expected)
		}
	}
}

func TestRoleFixesArgumentOfOneAPI(t *testing.T) {
	backend := newRecordingBackend(t)
	g := openGateway(t, &gateway.Options{Role: "local", Roles: []gateway.Role{{Name: "local", Scope: "a", Set: map[string]string{"tenant": "5"}}}},
		gateway.API{Name: "shop", Spec: shopSpec, BaseURL: backend.URL, Exclude: []string{"Admin"}},
		gateway.API{Name: "crm", SpecData: []byte(tenantSpec), BaseURL: backend.URL})
	mustCall(t.Context(), t, g, "crm_get_note", `{"id":"a"}`)
	if sent, names := backend.takeRequests(), listToolNames(t.Context(), g); sent != "GET /notes/a?tenant=5" || strings.Contains(names, "list_keys") {
		t.Errorf("sent %q and listed %s", sent, names)
	}
}

func TestServiceAssignsFirstMatchingRole(t *testing.T) {
	issuer, signClaims := startOIDCProvider(t)
	signToken := func(claims jwt.MapClaims) string {
		claims["aud"], claims["sub"] = "mcp", "ann"
		return signClaims(claims)
	}
	g, _ := openTenantGateway(t, gateway.ToolsAll)
	service, err := gateway.NewService(t.Context(), g, &gateway.ServiceOptions{
		AccessTokens: []string{"no-role"}, OIDC: gateway.OIDCOptions{Issuer: issuer, Audience: "mcp"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for token, expected := range map[string]string{
		signToken(jwt.MapClaims{"realm": jwt.MapClaims{"groups": []string{"x", "admin"}}, "scope": "view"}): "get_note export_notes create_note",
		signToken(jwt.MapClaims{"https://example.com/groups": "member"}):                                    "get_note create_note",
		signToken(jwt.MapClaims{"scope": "openid view"}):                                                    "get_note export_notes",
		signToken(jwt.MapClaims{"scope": "viewer", "realm": jwt.MapClaims{"groups": "administrators"}}):     "",
		"robot-token": "export_notes",
		"no-role":     "",
	} {
		r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
		w := httptest.NewRecorder()
		service.ServeHTTP(w, r)
		for _, name := range []string{"get_note", "export_notes", "create_note"} {
			if strings.Contains(w.Body.String(), name) != strings.Contains(expected, name) {
				t.Errorf("expected the tools %q, received %s", expected, w.Body)
			}
		}
		if expected == "" {
			assertContains(t, w.Result().Status+w.Header().Get("WWW-Authenticate"), "403", `error="insufficient_scope"`, `scope="view"`)
		}
	}
}
