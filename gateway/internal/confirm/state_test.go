package confirm

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
)

func TestRedeemState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sealer, _ := seal.New("")
		issuer, replica := NewStateIssuer(sealer), NewStateIssuer(sealer)
		ctx, prompt := caller.NewContext(t.Context(), &caller.Caller{ID: "ann"}), Prompt{digest: []byte("a")}
		assertError := func(name string, actual, expected error) {
			t.Helper()
			if !errors.Is(actual, expected) {
				t.Errorf("%s: actual %v, expected %v", name, actual, expected)
			}
		}
		state, err := issuer.IssueState(ctx, prompt)
		assertError("issue", err, nil)
		assertError("modified state", issuer.RedeemState(ctx, prompt, state[1:]), errInvalid)
		assertError("other caller", issuer.RedeemState(t.Context(), prompt, state), errCaller)
		assertError("other request", issuer.RedeemState(ctx, Prompt{digest: []byte("b")}, state), errChanged)
		assertError("first use", replica.RedeemState(ctx, prompt, state), nil)
		time.Sleep(stateLifetime - time.Second)
		assertError("replay", replica.RedeemState(ctx, prompt, state), errRedeemed)
		assertError("after a restart", NewStateIssuer(sealer).RedeemState(ctx, prompt, state), errExpired)
		time.Sleep(time.Second)
		assertError("after the lifetime", issuer.RedeemState(ctx, prompt, state), errExpired)
	})
}

func TestMessageCannotHideContent(t *testing.T) {
	if actual, expected := formatMessage("Q?", "é\x1b[2K\r\u202e\r\nb\n"), "Q?\n\né\\u{1b}[2K\\u{d}\\u{202e}\nb"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if actual := formatMessage("Q?", strings.Repeat("a", maxDetailBytes+7)); !strings.HasPrefix(actual, "Q? Its last 7 bytes are not shown.") {
		t.Errorf("a truncated message starts with %.50q", actual)
	}
}
