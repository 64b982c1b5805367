package backend

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

var errServerCertMismatch = errors.New("the server's certificate is not the one in --server-cert")

// loadTLSConfigs reads the certificate files. Only trusted has the client certificate and accepts the server certificate.
func loadTLSConfigs(cfg Config) (trusted, untrusted *tls.Config, err error) {
	roots, err := loadRootCAs(cfg.CACert)
	if err != nil {
		return nil, nil, fmt.Errorf("--ca-cert: %w", err)
	}
	trusted, untrusted = &tls.Config{RootCAs: roots}, &tls.Config{RootCAs: roots}
	if cfg.ServerCert != "" {
		if trusted.VerifyConnection, err = newServerCertVerifier(cfg.ServerCert, roots); err != nil {
			return nil, nil, fmt.Errorf("--server-cert: %w", err)
		}
		trusted.InsecureSkipVerify = true // VerifyConnection replaces the default verification
	}
	switch {
	case cfg.ClientCert != "":
		keyPair, err := tls.LoadX509KeyPair(cfg.ClientCert, cmp.Or(cfg.ClientKey, cfg.ClientCert))
		if err != nil {
			return nil, nil, fmt.Errorf("--client-cert and --client-key: %w", err)
		}
		trusted.Certificates = []tls.Certificate{keyPair}
	case cfg.ClientKey != "":
		return nil, nil, errors.New("--client-key requires --client-cert")
	}
	return trusted, untrusted, nil
}

// loadRootCAs returns nil, which selects the system roots, if file is "".
func loadRootCAs(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s contains no PEM certificate", file)
	}
	return roots, nil
}

// newServerCertVerifier returns a function that accepts the first certificate in file, whatever its names and dates,
// and none that it signed. Any other server, such as an authorization server, needs a valid chain to roots.
func newServerCertVerifier(file string, roots *x509.CertPool) (func(tls.ConnectionState) error, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	block, data := pem.Decode(data)
	for block != nil && block.Type != "CERTIFICATE" {
		block, data = pem.Decode(data)
	}
	if block == nil {
		return nil, fmt.Errorf("%s contains no PEM certificate", file)
	}
	return func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		if bytes.Equal(leaf.Raw, block.Bytes) {
			return nil
		}
		options := x509.VerifyOptions{DNSName: state.ServerName, Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		// ServerName is empty for an IP address, and Verify would then skip the host name check.
		if _, err := leaf.Verify(options); err != nil || state.ServerName == "" {
			return errServerCertMismatch
		}
		return nil
	}, nil
}

// getTLSHint returns the configuration change that resolves a TLS error, or "" for any other err.
func getTLSHint(err error) string {
	if verification, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return getVerificationHint(verification)
	}
	if errors.Is(err, errServerCertMismatch) {
		return "if the server has a new certificate, replace that file"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "the server does not use TLS, so its URL may need http://"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" && strings.Contains(op.Error(), "certificate") {
		return "the server requires a trusted client certificate: see --client-cert and --client-key"
	}
	return ""
}

func getVerificationHint(err *tls.CertificateVerificationError) string {
	leaf := err.UnverifiedCertificates[0]
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	_, isHostMismatch := errors.AsType[x509.HostnameError](err)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return "renew the server's certificate or correct this machine's clock; --server-cert trusts one certificate regardless of its dates"
	case bytes.Equal(leaf.RawIssuer, leaf.RawSubject):
		return "the server's certificate is self-signed: save it to a file and pass that with --server-cert"
	case isHostMismatch:
		return "use a host name of the certificate in --base-url, or trust that one certificate with --server-cert"
	}
	return "if a private CA signed the server's certificate, pass the CA certificate with --ca-cert"
}
