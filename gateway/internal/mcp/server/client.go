package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// Before protocol version 2026-07-28, a client names itself only in initialize. Stateless HTTP returns that declaration as
// the session id, which the client repeats on each request: "RANDOM/NAME/VERSION/PROTOCOL", with percent-encoded fields.
// The server stores nothing, and the id grants nothing.
const (
	sessionIDHeader = "Mcp-Session-Id"
	// maxClientFieldRunes keeps a session id within the header limits of proxies.
	maxClientFieldRunes = 64
)

// ParseClient returns what an initialize request, or the _meta of another request, declares, without capabilities.
func ParseClient(m jsonrpc.Message) ClientInfo {
	info, version := rawjson.LookupPath(m.Meta, mcp.MetaKeyClientInfo), m.GetModernVersion()
	if m.Method == jsonrpc.MethodInitialize {
		params := rawjson.ParseObject(rawjson.LookupPath(m.Raw, "params"))
		info, version = params.GetValue("clientInfo"), rawjson.DecodeString(params.GetValue("protocolVersion"))
	}
	fields := rawjson.ParseObject(info)
	return ClientInfo{Name: rawjson.DecodeString(fields.GetValue("name")), Version: rawjson.DecodeString(fields.GetValue("version")), ProtocolVersion: version}
}

// GetClientName returns the name that the client declared in this request or in its handshake, or "".
func (r *Request) GetClientName() string {
	return cmp.Or(ParseClient(r.Message).Name, r.getHandshakeClient().Name)
}

// recordHandshake makes the client of an HTTP initialize request known to its later requests.
func (r *Request) recordHandshake(responseHeader http.Header) {
	if r.Method != jsonrpc.MethodInitialize {
		return
	}
	client := ParseClient(r.Message)
	if r.session != nil {
		r.session.client.Store(&client)
		return
	}
	fields := []string{rand.Text()}
	for _, field := range []string{client.Name, client.Version, client.ProtocolVersion} {
		fields = append(fields, url.PathEscape(truncate.LimitRunes(field, maxClientFieldRunes)))
	}
	responseHeader.Set(sessionIDHeader, strings.Join(fields, "/"))
}

// getHandshakeClient returns what the client declared in initialize. A session id of another format is ignored.
func (r *Request) getHandshakeClient() ClientInfo {
	if r.session != nil {
		return r.session.getClient()
	}
	var client ClientInfo
	_, rest, _ := strings.Cut(r.Header.Get(sessionIDHeader), "/")
	for _, target := range []*string{&client.Name, &client.Version, &client.ProtocolVersion} {
		var field string
		field, rest, _ = strings.Cut(rest, "/")
		field, _ = url.PathUnescape(field) // "" if malformed
		*target = truncate.LimitRunes(field, maxClientFieldRunes)
	}
	client.ProtocolVersion = cmp.Or(r.Header.Get(protocolVersionHeader), client.ProtocolVersion)
	return client
}

func (s *session) getClient() ClientInfo { return *cmp.Or(s.client.Load(), &ClientInfo{}) }

// resolveClient returns the client in the _meta of the request that mcp-go is handling, or else that of its session.
func resolveClient(ctx context.Context) (client ClientInfo) {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		client = ClientInfo{ProtocolVersion: info.ProtocolVersion, Capabilities: info.ClientCapabilities}
		if info.ClientInfo != nil {
			client.Name, client.Version = info.ClientInfo.Name, info.ClientInfo.Version
		}
	} else if current, ok := server.ClientSessionFromContext(ctx).(*session); ok {
		client = current.getClient()
	}
	return client
}
