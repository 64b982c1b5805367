package proxy

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// serveSubscription serves subscriptions/listen until ctx is cancelled.
func (mux *multiplexer) serveSubscription(ctx context.Context, s *client.ServerInfo, r *callerRequest) jsonrpc.Message {
	tag := rawjson.NewObject("_meta", rawjson.NewObject(mcp.MetaKeySubscriptionID, r.ID).EncodeJSON())
	requested := rawjson.ParseObject(r.params.GetValue("notifications"))
	if s.Initialized == nil {
		// An extension's filter could refer to another caller's tasks.
		requested = requested.SelectProperties("toolsListChanged", "promptsListChanged", "resourcesListChanged", "resourceSubscriptions")
		if response := mux.forwardRequest(ctx, r, r.params.WithProperty("notifications", requested.EncodeJSON()), nil); response.Error != nil {
			return response
		}
		return jsonrpc.NewResultMessage(markComplete(tag))
	}

	// The shared legacy session already receives every list change.
	var granted rawjson.Object
	for _, list := range []string{"tools", "prompts", "resources"} {
		if isTrue(requested.GetValue(list+"ListChanged")) && isTrue(rawjson.LookupPath(s.Initialized.GetValue("capabilities"), list, "listChanged")) {
			granted = granted.WithProperty(list+"ListChanged", []byte("true"))
		}
	}
	acknowledgement := jsonrpc.NewMessage(nil, mcp.MethodNotificationSubscriptionsAcknowledged, tag.WithProperty("notifications", granted.EncodeJSON()))
	mux.frontend.ListenForChanges(ctx, func() { r.SendNotification(acknowledgement.Raw) }, func(change jsonrpc.Message) {
		list := strings.TrimSuffix(strings.TrimPrefix(change.Method, "notifications/"), "/list_changed")
		if granted.GetValue(list+"ListChanged") != nil {
			r.SendNotification(jsonrpc.NewMessage(nil, change.Method, tag).Raw)
		}
	})
	return jsonrpc.NewResultMessage(markComplete(tag))
}
