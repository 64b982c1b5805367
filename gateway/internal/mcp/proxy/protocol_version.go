package proxy

import (
	"bytes"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// respondLocally handles connection-scoped methods, since no caller has its own upstream connection.
func respondLocally(s *client.ServerInfo, r *callerRequest) (jsonrpc.Message, bool) {
	notFound := jsonrpc.NewErrorMessage(mcp.METHOD_NOT_FOUND, r.Method+" is not available on this shared endpoint")
	var legacy jsonrpc.Message
	switch mcp.MCPMethod(r.Method) {
	case mcp.MethodServerDiscover:
		if r.isModern {
			return jsonrpc.NewResultMessage(buildDiscoverResult(s)), true
		}
		return notFound, true
	case mcp.MethodSubscriptionsListen:
		return notFound, !r.isModern
	case mcp.MethodInitialize:
		legacy = jsonrpc.NewResultMessage(buildInitializeResult(s, rawjson.DecodeString(r.params.GetValue("protocolVersion"))))
	case mcp.MethodPing, mcp.MethodSetLogLevel:
		legacy = jsonrpc.NewResultMessage(nil)
	case mcp.MethodResourcesSubscribe, mcp.MethodResourcesUnsubscribe, mcp.MethodTasksList:
		return notFound, true
	default:
		return jsonrpc.Message{}, false
	}
	if r.isModern {
		return notFound, true
	}
	return legacy, true
}

func buildInitializeResult(s *client.ServerInfo, requested string) rawjson.Object {
	version := mcp.NegotiateLegacyVersion(requested)
	result := s.Initialized
	if result == nil {
		discovered := s.GetDiscovered()
		result = discovered.SelectProperties("capabilities", "instructions").WithProperty("serverInfo", getServerInfo(discovered))
	} else if serverVersion := rawjson.DecodeString(result.GetValue("protocolVersion")); serverVersion != "" {
		version = min(version, serverVersion)
	}
	return result.WithProperty("protocolVersion", rawjson.QuoteString(version)).EditProperty("capabilities", filterSharedCapabilities)
}

// getServerInfo returns serverInfo, which is required in initialize but optional in server/discover.
func getServerInfo(discovered rawjson.Object) []byte {
	if info := rawjson.LookupPath(discovered.GetValue("_meta"), mcp.MetaKeyServerInfo); info != nil {
		return info
	}
	return []byte(`{"name":"wrapped server","version":"unknown"}`)
}

func buildDiscoverResult(s *client.ServerInfo) rawjson.Object {
	result := s.GetDiscovered()
	if result == nil {
		// Tasks work differently since 2026-07-28, and are not translated.
		result = s.Initialized.SelectProperties("capabilities", "instructions").
			EditProperty("capabilities", func(c rawjson.Object) rawjson.Object { return c.WithoutProperties("tasks") })
		if info := s.Initialized.GetValue("serverInfo"); info != nil {
			result = result.WithProperty("_meta", rawjson.NewObject(mcp.MetaKeyServerInfo, info).EncodeJSON())
		}
	}
	if s.Initialized != nil {
		result = result.EditProperty("capabilities", filterSharedCapabilities)
	}
	return addCacheHints(markComplete(result)).WithProperty("supportedVersions", server.EncodeSupportedVersions())
}

// filterSharedCapabilities removes the capabilities that a shared session cannot provide per caller.
func filterSharedCapabilities(capabilities rawjson.Object) rawjson.Object {
	return capabilities.
		EditProperty("resources", func(c rawjson.Object) rawjson.Object { return c.WithoutProperties("subscribe") }).
		EditProperty("tasks", func(c rawjson.Object) rawjson.Object { return c.WithoutProperties("list") })
}

// translateParams converts legacy params for a modern server, or the reverse.
func (mux *multiplexer) translateParams(r *callerRequest) rawjson.Object {
	meta := rawjson.ParseObject(r.Meta)
	if !r.isModern {
		return r.params.WithProperty("_meta", mux.handshaker.AddProtocolMeta(meta).EncodeJSON())
	}
	meta = meta.WithoutProperties(mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities, mcp.MetaKeyLogLevel)
	if len(meta) == 0 {
		return r.params.WithoutProperties("_meta")
	}
	return r.params.WithProperty("_meta", meta.EncodeJSON())
}

// needsInput reports whether the result is input_required, which a legacy caller would treat as final.
func needsInput(response jsonrpc.Message) bool {
	const kind = "input_required"
	return bytes.Contains(response.Result, []byte(kind)) && rawjson.DecodeString(rawjson.LookupPath(response.Result, "resultType")) == kind
}

// upgradeResult adds the properties that 2026-07-28 requires to a legacy result.
func upgradeResult(method string, result rawjson.Object) rawjson.Object {
	if strings.HasSuffix(method, "/list") || method == string(mcp.MethodResourcesRead) {
		result = addCacheHints(result)
	}
	return markComplete(result)
}

func markComplete(result rawjson.Object) rawjson.Object {
	return result.WithDefault("resultType", rawjson.QuoteString("complete"))
}

// addCacheHints adds the required cache hints, with defaults that disable caching.
func addCacheHints(result rawjson.Object) rawjson.Object {
	return result.WithDefault("ttlMs", []byte("0")).WithDefault("cacheScope", rawjson.QuoteString("private"))
}
