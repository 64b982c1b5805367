package gateway_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestSpecCertificateErrorNamesFlag(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	g, err := gateway.New(t.Context(), []gateway.API{{Spec: server.URL}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	assertContains(t, fmt.Sprint(g.Wait(t.Context())), "self-signed", "--server-cert")
}

func TestUnauthorizedHintNamesLoginWithCookieJar(t *testing.T) {
	baseURL := startServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	g := openGateway(t, nil, gateway.API{Spec: shopSpec, BaseURL: baseURL, CookieJar: true})
	assertContains(t, mustCall(t.Context(), t, g, "get_lamp", `{"id":1}`).Text(), "call its login operation")
}
