//go:build e2e && unix

package e2e

import (
	"net/http"
	"testing"
)

// listSecretNames returns the top-level keys of the KV version 2 engine at mountPath.
func (s vaultServer) listSecretNames(t *testing.T, mountPath string) []string {
	t.Helper()
	statusCode, body, err := s.sendRequest(t.Context(), "LIST", "/"+mountPath+"/metadata", "")
	if err != nil || statusCode != http.StatusOK && statusCode != http.StatusNotFound { // 404 for an empty engine
		t.Fatalf("listing %s: status %d, error %v, body %s", mountPath, statusCode, err, body)
	}
	return decodeJSON[struct{ Data struct{ Keys []string } }](t, body).Data.Keys
}

// Vault gives the operations of all KV mounts the same operationIds.
func TestVaultSecondMountDoesNotMoveAWrite(t *testing.T) {
	server := startVault(t)
	formatWrite := func(operation, path string) string {
		return formatDispatchArguments(operation, `{"path":"`+path+`","data":{"password":"1"}}`)
	}
	requireToolSuccess(t, server.connectGateway(t), "call_write_operation", formatWrite("kv-v2-write", "first"))

	server.mountKV(t, "archive") // sorts before secret in the spec
	session := server.connectGateway(t)
	assertToolError(t, session, "call_write_operation", formatWrite("kv-v2-write", "ambiguous"), "kv-v2-write_secret_data")
	requireToolSuccess(t, session, "call_write_operation", formatWrite("kv-v2-write_secret_data", "second"))

	assertEqual(t, "secrets in archive", nil, server.listSecretNames(t, "archive"))
	assertEqual(t, "secrets in secret", []string{"first", "second"}, server.listSecretNames(t, "secret"))
}
