package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// recordingUser gives the same answer to every prompt.
type recordingUser struct {
	isApproving bool
	messages    []string
}

func (u *recordingUser) answerPrompt(_ context.Context, _, message string) (bool, error) {
	u.messages = append(u.messages, message)
	return u.isApproving, nil
}

func TestConfirmSelectsCalls(t *testing.T) {
	for _, tc := range []struct {
		rule, tool, arguments string
		isConfirmed           bool
	}{
		{"writes", "delete_lamp", `{"id":"1"}`, true},
		{"writes", "get_lamp", `{"id":"1"}`, false},
		{"destructive", "call_write_operation", `{"name":"delete_lamp","arguments":{"id":1}}`, true},
		{"tag:admin", "call_read_operation", `{"name":"list_keys"}`, true},
		{"tag:admin", "delete_lamp", `{"id":"1"}`, false},
	} {
		for _, isApproving := range []bool{true, false} {
			user := &recordingUser{isApproving: isApproving}
			g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Tools: gateway.ToolsSearch, Confirm: []string{tc.rule}, OnConfirm: user.answerPrompt})
			result := mustCall(t.Context(), t, g, tc.tool, tc.arguments)
			isSent := backend.takeRequests() != ""
			if (len(user.messages) == 1) != tc.isConfirmed || isSent != (isApproving || !tc.isConfirmed) || result.Refused == isSent {
				t.Errorf("%+v, approving %t: prompts %q, sent %t, result %s", tc, isApproving, user.messages, isSent, result.Text())
			}
		}
	}
}

func TestConfirmFailsClosed(t *testing.T) {
	_, err := gateway.New(t.Context(), []gateway.API{{Spec: shopSpec, BaseURL: "http://127.0.0.1:1"}}, &gateway.Options{Confirm: []string{"write"}})
	assertContains(t, fmt.Sprint(err), "--confirm", `"write" matches no operation`)

	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Confirm: []string{"writes"}})
	assertContains(t, mustCall(t.Context(), t, g, "delete_lamp", `{"id":1}`).Text(), "nothing was sent", "OnConfirm")
	preview, _ := g.DryRun(t.Context(), "delete_lamp", []byte(`{"id":1}`))
	assertContains(t, preview.Text(), "DELETE")
	if requests := backend.takeRequests(); requests != "" {
		t.Errorf("sent %s", requests)
	}
}

func TestOneApprovalCoversAllPagesOutsideTheTimeout(t *testing.T) {
	const spec = `{"openapi":"3.1.0","info":{"title":"T","version":"1"},"paths":{"/rows":{"get":{"operationId":"list_rows",
		"parameters":[{"name":"page","in":"query","schema":{"type":"integer"}}]}}}}`
	const timeout = time.Second
	baseURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.RawQuery == "" {
			w.Header().Set("Link", `</rows?page=2>; rel="next"`)
		}
		fmt.Fprintf(w, "[%d]", len(r.URL.RawQuery))
	})
	user := &recordingUser{isApproving: true}
	g := openGateway(t, &gateway.Options{Timeout: timeout, Confirm: []string{"list_rows"}, OnConfirm: func(ctx context.Context, name, message string) (bool, error) {
		<-time.After(timeout)
		return user.answerPrompt(ctx, name, message)
	}}, gateway.API{SpecData: []byte(spec), BaseURL: baseURL})
	assertContains(t, mustCall(t.Context(), t, g, "list_rows", `{"_pages":2}`).Text(), "[0,6]")
	if len(user.messages) != 1 || !strings.Contains(user.messages[0], "up to 2 pages") {
		t.Errorf("prompts: %q", user.messages)
	}

	user = &recordingUser{}
	g = openGateway(t, &gateway.Options{Tools: gateway.ToolsSearch, Confirm: []string{"list_rows"}, OnConfirm: user.answerPrompt},
		gateway.API{SpecData: []byte(spec), BaseURL: baseURL})
	mustCall(t.Context(), t, g, "call_read_operation", `{"name":"list_rows","_pages":3}`)
	assertContains(t, strings.Join(user.messages, ""), "up to 3 pages")
}

// postDeletion calls delete_lamp in the current protocol. retryFields is "" or starts with a comma.
func postDeletion(g *gateway.Gateway, capabilities string, id int, retryFields string) gjson.Result {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{
		"name":"delete_lamp","arguments":{"id":"%d"}%s,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
		"io.modelcontextprotocol/clientCapabilities":%s}}}`, id, retryFields, capabilities)))
	r.Header = http.Header{
		"Content-Type": {"application/json"}, "Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"delete_lamp"},
	}
	w := httptest.NewRecorder()
	g.ServeHTTP(w, r)
	return gjson.Get(w.Body.String(), "result")
}

func TestConfirmationByElicitation(t *testing.T) {
	const canElicit, accept, secret = `{"elicitation":{}}`, `{"action":"accept"}`, "secret-token-1234"
	g, backend := openShopGateway(t, gateway.API{Headers: http.Header{"Authorization": {"Bearer " + secret}}}, &gateway.Options{Confirm: []string{"writes"}})
	requestState := func() string {
		result := postDeletion(g, canElicit, 1, "")
		assertContains(t, result.Get("inputRequests.confirmation.params.message").Str, "DELETE "+backend.URL+"/v1/lamps/1\n", "Authorization: ")
		if strings.Contains(result.Raw, secret) {
			t.Errorf("the prompt contains the credential: %s", result.Raw)
		}
		return result.Get("requestState").Str
	}
	sendAnswer := func(id int, state, answer string) string {
		return postDeletion(g, canElicit, id, fmt.Sprintf(`,"requestState":%q,"inputResponses":{"confirmation":%s}`, state, answer)).Raw
	}

	assertContains(t, postDeletion(g, `{}`, 1, "").Raw, "cannot ask")
	assertContains(t, postDeletion(g, `{"elicitation":{"url":{}}}`, 1, "").Raw, "cannot ask")
	assertContains(t, sendAnswer(1, "", accept), "input_required")
	assertContains(t, sendAnswer(1, "invalid", accept), "requestState is invalid")
	assertContains(t, sendAnswer(2, requestState(), accept), "differs")
	assertContains(t, sendAnswer(1, requestState(), `{"action":"cancel"}`), "dismissed")
	assertContains(t, sendAnswer(1, requestState(), `{"action":"accept","content":{"approve":false}}`), "declined")
	declined := requestState()
	assertContains(t, sendAnswer(1, declined, `{"action":"decline"}`), "declined")
	assertContains(t, sendAnswer(1, declined, accept), "already been used")
	if requests := backend.takeRequests(); requests != "" {
		t.Fatalf("sent without approval: %s", requests)
	}

	approved := requestState()
	assertContains(t, sendAnswer(1, approved, accept), "9007199254740993")
	assertContains(t, sendAnswer(1, approved, accept), "already been used")
	if actual, expected := backend.takeRequests(), "DELETE /v1/lamps/1 Bearer "+secret; actual != expected {
		t.Errorf("sent %q, expected %q", actual, expected)
	}
}

func TestConfirmationOfScripts(t *testing.T) {
	const writeScript = `{"code":"await api.delete_lamp({id: 1}); await api.list_keys({})"}`
	user := &recordingUser{}
	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{
		Tools: gateway.ToolsSearch, Scripts: gateway.ScriptsOn, Confirm: []string{"destructive", "list_keys"}, OnConfirm: user.answerPrompt,
	})
	assertContains(t, mustCall(t.Context(), t, g, "run_write_script", writeScript).Text(), "declined")
	user.isApproving, user.messages = true, nil
	assertContains(t, mustCall(t.Context(), t, g, "run_read_script", `{"code":"return api.list_keys({})"}`).Text(), "list_keys needs confirmation")
	if requests := backend.takeRequests(); requests != "" {
		t.Fatalf("sent without approval: %s", requests)
	}
	mustCall(t.Context(), t, g, "run_write_script", writeScript)
	assertContains(t, backend.takeRequests(), "DELETE /v1/lamps/1\nGET /v1/admin/keys/all")
	if len(user.messages) != 1 || !strings.Contains(user.messages[0], "await api.delete_lamp({id: 1})") {
		t.Errorf("prompts: %q", user.messages)
	}
}
