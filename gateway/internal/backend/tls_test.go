package backend

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"testing"
	"time"
)

// issueCertificate returns a certificate for template, signed by issuer or, if that is nil, by itself.
func issueCertificate(t *testing.T, name string, template x509.Certificate, issuer *tls.Certificate) *tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template.Subject = pkix.Name{CommonName: name}
	if template.NotAfter.IsZero() {
		template.NotAfter = time.Now().Add(time.Hour)
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: &template, PrivateKey: private}
	}
	der, err := x509.CreateCertificate(rand.Reader, &template, issuer.Leaf, public, issuer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, Leaf: leaf, PrivateKey: private}
}

func startTLSServer(t *testing.T, certificate *tls.Certificate) *recordingServer {
	api := newUnstartedServer(t, respondOK())
	api.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}}
	api.StartTLS()
	return api
}

func writeCertificate(t *testing.T, certificate *tls.Certificate) string {
	return writePEM(t, &pem.Block{Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw})
}

func TestCertificateErrorsNameTheirFix(t *testing.T) {
	loopback := []net.IP{net.IPv4(127, 0, 0, 1)}
	authority := issueCertificate(t, "CA", x509.Certificate{IsCA: true, BasicConstraintsValid: true}, nil)
	issued := issueCertificate(t, "api", x509.Certificate{IPAddresses: loopback}, authority)
	for expectedHint, certificate := range map[string]*tls.Certificate{
		"self-signed":                    issueCertificate(t, "appliance", x509.Certificate{}, nil),
		"renew":                          issueCertificate(t, "api", x509.Certificate{IPAddresses: loopback, NotAfter: time.Now().Add(-time.Hour)}, authority),
		"a host name of the certificate": issueCertificate(t, "api", x509.Certificate{DNSNames: []string{"api.test"}}, authority),
		"--ca-cert":                      issued,
	} {
		api := startTLSServer(t, certificate)
		_, err := callOperation(t.Context(), testSetup{}.newBinding(t, api.URL), "POST")
		assertContains(t, err, expectedHint, "was not sent")
		mustCallOperation(t, testSetup{config: Config{ServerCert: writeCertificate(t, certificate)}}.newBinding(t, api.URL), "POST")
	}
	_, err := callOperation(t.Context(), testSetup{config: Config{ServerCert: writeCertificate(t, authority)}}.newBinding(t, startTLSServer(t, issued).URL), "POST")
	assertContains(t, err, "not the one in --server-cert", "was not sent")
}

func TestChangedCertificateFileIsReloaded(t *testing.T) {
	t.Parallel()
	renewed := issueCertificate(t, "renewed", x509.Certificate{}, nil)
	file := writeCertificate(t, issueCertificate(t, "previous", x509.Certificate{}, nil))
	b := testSetup{config: Config{ServerCert: file}}.newBinding(t, startTLSServer(t, renewed).URL)
	_, err := callOperation(t.Context(), b, "GET")
	assertContains(t, err, "--server-cert")
	if err := os.Rename(writeCertificate(t, renewed), file); err != nil {
		t.Fatal(err)
	}
	for ctx := newTimeoutContext(t, 30*time.Second); err != nil; _, err = callOperation(ctx, b, "GET") {
		if !waitForRetry(ctx, 100*time.Millisecond) {
			t.Fatalf("the new certificate was not loaded: %v", err)
		}
	}
}
