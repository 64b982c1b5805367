package httpserver

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/reloadable"
)

// loadCertificate returns a key pair that follows its files, so that a renewal needs no restart.
// It returns nil if both file names are empty.
func loadCertificate(certFile, keyFile string, logger *slog.Logger) (*reloadable.Value[*tls.Certificate], error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS requires both --tls-cert and --tls-key")
	}
	return reloadable.New([]string{certFile, keyFile}, func() (*tls.Certificate, error) {
		keyPair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
		return &keyPair, nil
	}, func(err error) { logger.Warn("keeping the previous TLS certificate", "error", err) })
}
