package gateway

import (
	"context"
	"strings"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
)

// A client reads the instructions only once, so a handshake waits for a spec that is still loading: until
// startupTimeout after the start, and at least handshakeTimeout. With listTimeout that is below a client's 10 seconds.
const (
	startupTimeout   = 3 * time.Second
	handshakeTimeout = 300 * time.Millisecond
)

const missingSpecInstructions = "This server's tools call an HTTP API whose OpenAPI spec has not loaded yet. " +
	"The tool list changes when it has; until then " + builtin.StatusToolName + " reports the cause."

// GetIntroduction joins the titles and descriptions of the loaded APIs.
func (m mcpTools) GetIntroduction(ctx context.Context) server.Introduction {
	snapshot := m.gateway.waitForSpecs(ctx, max(handshakeTimeout, startupTimeout-time.Since(m.gateway.startTime)))
	var titles, paragraphs []string
	for _, spec := range snapshot.specs {
		switch {
		case spec.LoadError != nil:
			continue
		case spec.Name == "":
			paragraphs = append(paragraphs, spec.API.Instructions)
		default:
			paragraphs = append(paragraphs, "Tools that start with "+spec.Name+"_: "+spec.API.Instructions)
		}
		if title := strings.Join(strings.Fields(spec.API.Title), " "); title != "" {
			titles = append(titles, title)
		}
	}
	if snapshot.catalog.LoadError != nil {
		paragraphs = append(paragraphs, missingSpecInstructions)
	}
	return server.Introduction{Title: strings.Join(titles, ", "), Instructions: strings.Join(paragraphs, "\n\n")}
}
