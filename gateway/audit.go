package gateway

import (
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// AuditRecord is one line of the file at [Options.AuditLog].
type AuditRecord = audit.Record

const (
	// AuditVersion is the format version in each [AuditRecord].
	AuditVersion = audit.Version
	// AuditStarted is the outcome in the record that precedes a write.
	AuditStarted = audit.OutcomeStarted
)

// openAuditor returns an auditor that does nothing without [Options.AuditLog].
func (g *Gateway) openAuditor() (auditor tool.Auditor, err error) {
	if g.opts.AuditLog != "" && !g.opts.ListOnly {
		auditor.DefaultRole = g.opts.Role
		auditor.Log, err = audit.Open(g.opts.AuditLog, g.collectSecrets, g.opts.Logger)
	}
	return auditor, err
}

// collectSecrets returns the current secrets of all APIs.
func (g *Gateway) collectSecrets() (secrets credential.Secrets) {
	for _, source := range g.sources {
		secrets = source.client.GetSecrets().MergeWith(secrets)
	}
	return secrets
}
