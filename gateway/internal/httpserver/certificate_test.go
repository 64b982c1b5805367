package httpserver

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

// writeKeyPair writes httptest's certificate and key to one PEM file, and returns a client that trusts them.
func writeKeyPair(t *testing.T) (file string, client *http.Client) {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	keyPair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(keyPair.PrivateKey)
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: keyPair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file = filepath.Join(t.TempDir(), "pair.pem")
	if err := cmp.Or(err, os.WriteFile(file, content, 0o600)); err != nil {
		t.Fatal(err)
	}
	return file, server.Client()
}

func TestTLSNegotiatesHTTP2(t *testing.T) {
	file, client := writeKeyPair(t)
	s := startServer(t, Config{TLSCert: file, TLSKey: file}, respondOK)
	s.client = client
	response, err := client.Get("https://" + s.address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.ProtoMajor != 2 {
		t.Errorf("status %s over %s, expected 200 over HTTP/2", response.Status, response.Proto)
	}
}

func TestCertificateIsReloaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, _ := writeKeyPair(t)
		certificate, err := loadCertificate(file, file, discardLogger)
		if err != nil {
			t.Fatal(err)
		}
		first := certificate.GetCurrent()
		renewedFile, _ := writeKeyPair(t)
		if err := os.Rename(renewedFile, file); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		second := certificate.GetCurrent()
		if second == first {
			t.Error("the key pair was not reloaded after its file changed")
		}
		if err := os.WriteFile(file, []byte("partially written"), 0o600); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if certificate.GetCurrent() != second {
			t.Error("an invalid file replaced the current key pair")
		}
	})
}
