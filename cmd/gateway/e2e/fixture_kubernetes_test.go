//go:build e2e && unix

package e2e

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// kubernetesServer is a kube-apiserver without controllers or nodes: it stores objects and runs no containers.
// Its restClient is relative to the origin and authenticates as a cluster administrator.
type kubernetesServer struct {
	restClient
	token, certificateFile string
}

func startKubernetes(t *testing.T) kubernetesServer {
	t.Helper()
	etcdURL, address, token := startEtcd(t), allocateAddress(t), rand.Text()
	host, port, _ := strings.Cut(address, ":")
	certificateFile, keyFile, httpClient := writeLoopbackCertificate(t)
	cmd := newCommand(t, "kube-apiserver", "--etcd-servers", etcdURL, "--bind-address", host, "--secure-port", port,
		// The endpoint reconciler rejects a loopback advertise address.
		"--advertise-address", host, "--endpoint-reconciler-type", "none",
		// The watch cache needs progress notifications that this etcd version does not send.
		"--watch-cache=false",
		"--tls-cert-file", certificateFile, "--tls-private-key-file", keyFile,
		"--token-auth-file", writeTempFile(t, "tokens.csv", token+",admin,admin,system:masters\n"),
		"--authorization-mode", "RBAC", "--service-cluster-ip-range", "10.0.0.0/24",
		"--service-account-issuer", "https://"+address,
		"--service-account-key-file", certificateFile, "--service-account-signing-key-file", keyFile)
	// A graceful shutdown waits for open connections, and the state is temporary.
	cmd.Cancel = func() error { return cmd.Process.Kill() }
	startServer(t, cmd, address)
	client := restClient{"https://" + address, http.Header{"Authorization": {"Bearer " + token}}, httpClient}
	client.waitUntilReady(t, "/readyz")
	client.waitUntilReady(t, "/api/v1/namespaces/default")
	return kubernetesServer{client, token, certificateFile}
}

// startEtcd starts a single-member cluster and returns its client URL.
func startEtcd(t *testing.T) string {
	t.Helper()
	address := allocateAddress(t)
	clientURL, peerURL := "http://"+address, "http://"+allocateAddress(t)
	cmd := newCommand(t, "etcd", "--data-dir", t.TempDir(), "--listen-client-urls", clientURL, "--advertise-client-urls", clientURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL, "--initial-cluster", "default="+peerURL)
	cmd.Env = removeVariables(cmd.Env, "ETCD_")
	startServer(t, cmd, address)
	return clientURL
}

// writeLoopbackCertificate writes httptest's self-signed certificate for 127.0.0.1 and its key as PEM files,
// and returns a client that trusts the certificate.
func writeLoopbackCertificate(t *testing.T) (certificateFile, keyFile string, client *http.Client) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	server.Close()
	certificate := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	writePEM := func(blockType string, der []byte) string {
		return writeTempFile(t, "tls.pem", string(pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der})))
	}
	t.Cleanup(server.Client().CloseIdleConnections)
	return writePEM("CERTIFICATE", certificate.Certificate[0]), writePEM("PRIVATE KEY", key), server.Client()
}

// buildGatewayFlags returns the flags for the spec at specPath, such as /openapi/v3/apis/apps/v1.
func (s kubernetesServer) buildGatewayFlags(specPath string) []string {
	return []string{
		"--spec", s.baseURL + specPath, "--base-url", s.baseURL,
		"--ca-cert", s.certificateFile, "--header", "Authorization: Bearer " + s.token,
	}
}

func (s kubernetesServer) connectGateway(t *testing.T, specPath string, flags ...string) *mcp.ClientSession {
	t.Helper()
	return connectGateway(t, append(flags, s.buildGatewayFlags(specPath)...)...)
}
