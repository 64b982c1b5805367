package access

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestDiscoveryUsesAuthorizationServerMetadata(t *testing.T) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	mux.HandleFunc("/.well-known/oauth-authorization-server/{tenant}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":"%[1]s/shop","jwks_uri":"%[1]s/keys"}`, server.URL)
	})
	if keysURL, err := discoverKeysURL(t.Context(), server.Client(), server.URL+"/shop"); err != nil || keysURL != server.URL+"/keys" {
		t.Errorf("discovered %q, %v", keysURL, err)
	}
	if keysURL, err := discoverKeysURL(t.Context(), server.Client(), server.URL+"/other"); err == nil {
		t.Errorf("accepted %q from the metadata of another issuer", keysURL)
	}
}
