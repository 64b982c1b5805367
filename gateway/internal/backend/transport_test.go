package backend

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
)

func writePEM(t *testing.T, blocks ...*pem.Block) string {
	var data []byte
	for _, block := range blocks {
		data = append(data, pem.EncodeToMemory(block)...)
	}
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// createClientCertificate returns a pool with a self-signed certificate, and the PEM files of the certificate and its key.
func createClientCertificate(t *testing.T) (pool *x509.CertPool, certFile, keyFile string) {
	certificate := issueCertificate(t, "client", x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, nil)
	key, _ := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	pool = x509.NewCertPool()
	pool.AddCert(certificate.Leaf)
	return pool, writeCertificate(t, certificate), writePEM(t, &pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	pool, certFile, keyFile := createClientCertificate(t)
	describe := func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, " ", len(r.TLS.PeerCertificates)) }
	other := newUnstartedServer(t, describe)
	other.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	other.StartTLS()
	api := newUnstartedServer(t, describe, respondWith(302, "", "Location", other.URL))
	api.TLS, api.EnableHTTP2 = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: pool}, true
	api.StartTLS()
	caFile := writePEM(t, &pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw})

	_, err := callOperation(t.Context(), testSetup{}.newBinding(t, api.URL), "POST")
	assertContains(t, err, "--server-cert", "was not sent")
	assertNotContains(t, err, "attempts")
	if _, err = callOperation(t.Context(), testSetup{config: Config{CACert: caFile}}.newBinding(t, api.URL), "POST"); err == nil {
		t.Error("a call without a client certificate succeeded")
	}

	b := testSetup{
		schemes: `main: {type: mutualTLS}`, security: mainRequirement,
		config: Config{CACert: caFile, ClientCert: certFile, ClientKey: keyFile, AllowRedirects: []string{other.URL}},
	}.newBinding(t, api.URL)
	assertEqual(t, "protocol and certificates", string(mustCallOperation(t, b, "POST").Body), "HTTP/2.0 1")
	assertEqual(t, "the same at another origin", string(mustCallOperation(t, b, "GET").Body), "HTTP/1.1 0")
	assertEqual(t, "Set", b.ListCredentials()[0].Set, true)
}

func bindWithServerCA(t *testing.T, api *recordingServer) *Binding {
	return testSetup{config: Config{CACert: writePEM(t, &pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw})}}.newBinding(t, api.URL)
}

func TestAbortedWriteOverHTTP2IsNotReplayed(t *testing.T) {
	api := newUnstartedServer(t, respondOK(), abortConnection, respondOK())
	api.EnableHTTP2 = true
	api.StartTLS()
	b := bindWithServerCA(t, api)
	mustCallOperation(t, b, "DELETE")
	_, err := callOperation(t.Context(), b, "DELETE")
	assertContains(t, err, "may have")
	api.assertCountAndGetLastRequest(t, 2)
}

// newStreamResetServer starts a minimal HTTP/2 server that counts requests and resets each stream with code.
func newStreamResetServer(t *testing.T, code http2.ErrCode, requests *atomic.Int32) *recordingServer {
	api := newUnstartedServer(t)
	api.EnableHTTP2 = true
	api.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err = errors.Join(err, framer.WriteSettings()); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err == nil && frame.Header().Type == http2.FrameHeaders {
				requests.Add(1)
				err = framer.WriteRSTStream(frame.Header().StreamID, code)
			}
		}
	}}
	api.StartTLS()
	return api
}

// A proxy also sends PROTOCOL_ERROR for a malformed response, after the write has taken effect.
func TestWriteIsNotReplayedAfterAProtocolError(t *testing.T) {
	for _, method := range []string{"POST", "DELETE"} {
		var requests atomic.Int32
		api := newStreamResetServer(t, http2.ErrCodeProtocol, &requests)
		_, err := callOperation(newTimeoutContext(t, 2*time.Second), bindWithServerCA(t, api), method)
		assertContains(t, err, "PROTOCOL_ERROR", "may have")
		assertEqual(t, "requests", requests.Load(), 1)
	}
}

// The server aborts any request on a reused connection, which simulates a race with its idle timeout.
func TestWriteAfterIdleTimeoutUsesNewConnection(t *testing.T) {
	t.Parallel()
	var used sync.Map
	api := newUnstartedServer(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			abortConnection(w, r)
		}
	})
	closed := make(chan struct{}, 8)
	api.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			closed <- struct{}{}
		}
	}
	api.Start()
	b := testSetup{}.newBinding(t, api.URL)
	mustCallOperation(t, b, "GET")
	mustCallOperation(t, b, "POST")
	select {
	case <-closed:
	case <-time.After(5 * time.Second): // uvicorn's idle timeout
	}
	mustCallOperation(t, b, "POST")
	api.assertCountAndGetLastRequest(t, 3)
}

func TestProxyVariables(t *testing.T) {
	proxy := newServer(t)
	mustCallOperation(t, testSetup{env: envMap{"http_proxy": proxy.URL}}.newBinding(t, "http://api.test/v1"), "GET")
	assertEqual(t, "URI", proxy.assertCountAndGetLastRequest(t, 1).uri, "http://api.test/v1/t")

	selectProxy := newProxyFunc(func(name string) string { return envMap{"HTTPS_PROXY": proxy.URL, "NO_PROXY": ".inside.test"}[name] })
	for host, expected := range map[string]string{"api.test": proxy.URL, "api.inside.test": "<nil>", "localhost": "<nil>"} {
		actual, _ := selectProxy(&http.Request{URL: &url.URL{Scheme: "https", Host: host}})
		assertEqual(t, host, fmt.Sprint(actual), expected)
	}
}

func TestProbe(t *testing.T) {
	api := newServer(t, respondWith(404, ""))
	b := testSetup{env: envMap{"GATEWAY_TOKEN": "tok"}}.newBinding(t, api.URL+"/v1")
	assertEqual(t, "error", b.ProbeBackend(t.Context()), nil)
	actual := api.assertCountAndGetLastRequest(t, 1)
	assertEqual(t, "request", actual.method+" "+actual.uri+formatCredentials(actual), "HEAD /v1")
	api.Close()
	assertContains(t, b.ProbeBackend(t.Context()), "is unreachable")
	assertContains(t, testSetup{}.newBinding(t, "/").ProbeBackend(t.Context()), "--base-url")
}
