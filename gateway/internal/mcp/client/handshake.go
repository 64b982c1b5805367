package client

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/singleflight"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// HandshakeTimeout allows for a server that is downloaded on its first start.
const HandshakeTimeout = time.Minute

// discoverTimeout covers legacy servers that never respond to an unknown method.
const discoverTimeout = 3 * time.Second

// ServerInfo contains the handshake results of the upstream server.
type ServerInfo struct {
	// Initialized is the result of initialize, or nil if the server has no such method.
	Initialized rawjson.Object
	// GetDiscovered returns the result of server/discover, or nil. The request is sent lazily, because some legacy servers
	// crash on an unknown method.
	GetDiscovered func() rawjson.Object
}

// SupportsProtocol reports whether the server accepts modern or, if modern is false, legacy requests without translation.
func (s *ServerInfo) SupportsProtocol(modern bool) bool {
	if modern {
		return s.GetDiscovered() != nil
	}
	return s.Initialized != nil
}

// Handshaker performs the one handshake of a shared connection. After a failure, the next call retries it.
type Handshaker struct {
	client *Client
	// clientInfo is the encoded name and version sent to the server.
	clientInfo []byte
	attempts   singleflight.Group
	server     atomic.Pointer[ServerInfo]
}

// NewHandshaker returns a Handshaker that identifies itself as "gateway" with version.
func NewHandshaker(client *Client, version string) *Handshaker {
	info := rawjson.NewObject("name", rawjson.QuoteString("gateway")).WithProperty("version", rawjson.QuoteString(version))
	return &Handshaker{client: client, clientInfo: info.EncodeJSON()}
}

// GetServerInfo returns the result of the handshake, which it performs or waits for if necessary.
func (h *Handshaker) GetServerInfo(ctx context.Context) (*ServerInfo, error) {
	if s := h.server.Load(); s != nil {
		return s, nil
	}
	select {
	case attempt := <-h.attempts.DoChan("", func() (any, error) { return nil, h.performHandshake() }):
		return h.server.Load(), attempt.Err
	case <-ctx.Done():
		return nil, fmt.Errorf("the handshake with the wrapped server is incomplete: %w", context.Cause(ctx))
	}
}

// performHandshake sends initialize first, as many servers require. It declares no capabilities, since the server's requests
// cannot be routed to one caller.
func (h *Handshaker) performHandshake() error {
	if h.server.Load() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), HandshakeTimeout)
	defer cancel()
	initializeRequest := rawjson.NewObject("protocolVersion", rawjson.QuoteString(mcp.LATEST_LEGACY_PROTOCOL_VERSION)).
		WithProperty("capabilities", []byte("{}")).
		WithProperty("clientInfo", h.clientInfo)
	initialized, err := h.client.SendRequest(ctx, jsonrpc.MethodInitialize, initializeRequest)
	s := &ServerInfo{Initialized: rawjson.ParseObject(initialized), GetDiscovered: sync.OnceValue(h.discoverServer)}
	if err == nil {
		h.client.SendMessage(Outbound{Message: jsonrpc.NewMessage(nil, jsonrpc.MethodInitialized, nil)})
	} else if s.GetDiscovered() == nil {
		return fmt.Errorf("handshake with the wrapped server: %w", err)
	}
	h.server.Store(s)
	return nil
}

func (h *Handshaker) discoverServer() rawjson.Object {
	ctx, cancel := context.WithTimeout(context.Background(), discoverTimeout)
	defer cancel()
	result, _ := h.client.SendRequest(ctx, jsonrpc.MethodDiscover, rawjson.NewObject("_meta", h.AddProtocolMeta(nil).EncodeJSON())) // any error indicates a legacy server
	discovered := rawjson.ParseObject(result)
	for version := range rawjson.IterateItems(discovered.GetValue("supportedVersions")) {
		if rawjson.DecodeString(version) == mcp.LATEST_PROTOCOL_VERSION {
			return discovered
		}
	}
	return nil
}

// AddProtocolMeta adds the _meta properties that replace the handshake in protocol version 2026-07-28.
func (h *Handshaker) AddProtocolMeta(meta rawjson.Object) rawjson.Object {
	return meta.WithProperty(mcp.MetaKeyProtocolVersion, rawjson.QuoteString(mcp.LATEST_PROTOCOL_VERSION)).
		WithProperty(mcp.MetaKeyClientCapabilities, []byte("{}")).
		WithProperty(mcp.MetaKeyClientInfo, h.clientInfo)
}
