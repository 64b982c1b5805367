//go:build e2e && unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/oauth2-proxy/mockoidc"
	"golang.org/x/oauth2"
)

const giteaRoles = `
roles:
  - name: support
    claim: groups=support
    include: ["tag:issue", userGet]
    exclude: [DELETE]
    set: [owner=ann, "repo=${claim:product}"]
  - name: auditor
    scope: audit
    read-only: true
`

type giteaAuditRecord struct{ Caller, Role, Operation, Request, Outcome string }

func TestRolesOnGitea(t *testing.T) {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = provider.Shutdown() }()
	ann := startGitea(t).createUser(t, "ann")
	shop, payroll := ann.createRepository(t, "shop"), ann.createRepository(t, "payroll")
	directory, address := t.TempDir(), allocateAddress(t)
	configPath, logPath := filepath.Join(directory, "gateway.yaml"), filepath.Join(directory, "audit.jsonl")
	if err := os.WriteFile(configPath, []byte(giteaRoles), 0o600); err != nil {
		t.Fatal(err)
	}
	startServer(t, newGatewayCommand(t, "--config", configPath, "--audit-log", logPath, "--listen", address, "--tools", "search",
		"--spec", ann.origin+"/swagger.v1.json", "--base-url", ann.baseURL, "--header", "Authorization: token "+ann.token,
		"--oidc-issuer", provider.Issuer(), "--oidc-audience", provider.ClientID), address)
	endpoint := "http://" + address + "/mcp"
	connectWithClaims := func(claims jwt.MapClaims) *mcp.ClientSession {
		claims["iss"], claims["aud"], claims["exp"] = provider.Issuer(), provider.ClientID, time.Now().Add(time.Hour).Unix()
		token, err := provider.Keypair.SignJWT(claims)
		if err != nil {
			t.Fatal(err)
		}
		return connectHTTP(t, endpoint, initializeProtocolVersion, oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})))
	}
	support := connectWithClaims(jwt.MapClaims{"sub": "bob", "groups": []string{"support"}, "product": "shop"})
	unassigned := connectWithClaims(jwt.MapClaims{"sub": "cy", "groups": []string{"support"}})
	auditor := connectWithClaims(jwt.MapClaims{"sub": "dee", "scope": "audit"})

	denial := requireHTTPStatus(t, 403, endpoint, formatCallMessage("userGet", `{}`), "Authorization", "Bearer "+signIn(t, provider, "eve").AccessToken)
	assertEqual(t, "the challenge names the scope", true, strings.Contains(denial.header.Get("WWW-Authenticate"), `scope="audit"`))

	createIssue := formatDispatchArguments("issueCreateIssue", `{"title":"Broken lamp","closed":"false"}`)
	requireToolSuccess(t, support, "call_write_operation", createIssue)
	assertToolError(t, support, "issueCreateIssue", `{"title":"Raise","repo":"payroll"}`, "repo")
	assertToolError(t, support, "call_write_operation", formatDispatchArguments("issueDelete", `{"index":1}`), "unknown tool")
	assertToolError(t, support, "userGet", `{"username":"search"}`, "not available")
	assertToolError(t, unassigned, "call_write_operation", createIssue, `claim "product"`)
	assertToolError(t, auditor, "call_write_operation", createIssue, "unknown tool")
	requireToolSuccess(t, auditor, "repoGet", `{"owner":"ann","repo":"payroll"}`)
	for repository, expected := range map[string]int{shop: 1, payroll: 0} {
		assertEqual(t, "issues in "+repository, expected, len(requestJSON[[]any](t, ann.restClient, http.MethodGet, repository+"/issues", "")))
	}

	content, err := os.ReadFile(logPath)
	if err != nil || strings.Contains(string(content), ann.token) || strings.Contains(string(content), "eyJ") {
		t.Fatalf("expected a log without tokens, received %s, %v", content, err)
	}
	var records []giteaAuditRecord
	for line := range strings.Lines(string(content)) {
		records = append(records, decodeJSON[giteaAuditRecord](t, []byte(line)))
	}
	assertEqual(t, "audit log", []giteaAuditRecord{
		{"oidc:bob", "support", "issueCreateIssue", "POST " + shop + "/issues", "started"},
		{"oidc:bob", "support", "issueCreateIssue", "POST " + shop + "/issues", "ok"},
		{"oidc:bob", "support", "issueCreateIssue", "", "refused"},
		{"oidc:bob", "support", "", "", "refused"},
		{"oidc:bob", "support", "userGet", "", "refused"},
		{"oidc:cy", "support", "issueCreateIssue", "", "refused"},
		{"oidc:dee", "auditor", "", "", "refused"},
		{"oidc:dee", "auditor", "repoGet", "GET " + payroll, "ok"},
	}, records)
	printed, err := newGatewayCommand(t, "log", logPath).Output()
	t.Logf("%s", printed)
	if err != nil || !strings.Contains(string(printed), `closed: "false" -> false`) {
		t.Errorf("gateway log shows no repair: %v", err)
	}
}
