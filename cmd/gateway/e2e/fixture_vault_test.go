//go:build e2e && unix

package e2e

import (
	"crypto/rand"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// vaultServer is an in-memory Vault with a KV version 2 engine at secret/. Its restClient is relative to /v1.
type vaultServer struct {
	restClient
	rootToken string
}

func startVault(t *testing.T) vaultServer {
	t.Helper()
	address, rootToken := allocateAddress(t), rand.Text()
	// Clustering would listen on the next port number, which may be in use.
	config := writeTempFile(t, "vault.hcl", "disable_clustering = true\n")
	cmd := newCommand(t, "vault", "server", "-dev", "-dev-no-store-token", "-dev-listen-address", address,
		"-dev-root-token-id", rootToken, "-config", config, "-log-level", "warn")
	cmd.Env = removeVariables(cmd.Env, "VAULT_")
	startServer(t, cmd, address)
	server := vaultServer{restClient{baseURL: "http://" + address + "/v1", header: http.Header{"X-Vault-Token": {rootToken}}}, rootToken}
	server.waitUntilReady(t, "/secret/config")
	return server
}

// mountKV enables another KV version 2 engine at mountPath.
func (s vaultServer) mountKV(t *testing.T, mountPath string) {
	t.Helper()
	s.requireSuccess(t, http.MethodPost, "/sys/mounts/"+mountPath, `{"type":"kv","options":{"version":"2"}}`)
	s.waitUntilReady(t, "/"+mountPath+"/config")
}

func (s vaultServer) connectGateway(t *testing.T, flags ...string) *mcp.ClientSession {
	t.Helper()
	return connectGateway(t, append(flags, "--spec", s.baseURL+"/sys/internal/specs/openapi", "--base-url", s.baseURL,
		"--header", "X-Vault-Token: "+s.rootToken)...)
}
