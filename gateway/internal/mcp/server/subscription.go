package server

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// notificationBufferSize is the number of notifications queued for a slow listener before further ones are dropped.
const notificationBufferSize = 16

// changeReplayWindow is how long after a change of the tool list a new subscription still receives its notification.
// Clients list tools without waiting for the acknowledgement of their subscription, so a change can fall between the two.
const changeReplayWindow = 10 * time.Second

// startSubscription returns the session for a subscriptions/listen request. Each subscription has its own,
// so that one connection can have several with different filters.
func (s *Server) startSubscription(request *Request) (listener *session, stop func()) {
	listener = newSession()
	listener.SetSubscriptionFilter(mcp.SubscriptionFilter{})
	meta := map[string]any{mcp.MetaKeySubscriptionID: json.RawMessage(request.ID)}
	return listener, s.forwardNotifications(listener, meta, request.SendNotification)
}

// forwardNotifications registers listener with mcp-go and writes its notifications, with meta as _meta, until stop is called.
func (s *Server) forwardNotifications(listener *session, meta map[string]any, write func(message []byte)) (stop func()) {
	listener.notifications = make(chan mcp.JSONRPCNotification, notificationBufferSize)
	_ = s.protocol.RegisterSession(context.Background(), listener) // fails only for a duplicate id
	quit, stopped := make(chan struct{}), make(chan struct{})
	send := func(notification mcp.JSONRPCNotification) {
		notification.Params.Meta = maps.Clone(meta)
		needsReplay := notification.Method == mcp.MethodNotificationSubscriptionsAcknowledged && s.mayHaveMissedChange(listener)
		write(appendValue(nil, "", notification))
		if needsReplay {
			notification.Method, notification.Params.AdditionalFields = mcp.MethodNotificationToolsListChanged, nil
			write(appendValue(nil, "", notification))
		}
	}
	go func() {
		defer close(stopped)
		for {
			select {
			case notification := <-listener.notifications:
				send(notification)
			case <-quit:
				for len(listener.notifications) > 0 {
					send(<-listener.notifications)
				}
				return
			}
		}
	}()
	return func() {
		s.protocol.UnregisterSession(context.Background(), listener.id)
		close(quit)
		<-stopped
	}
}

// mayHaveMissedChange reports whether listener subscribes to the tool list, and that changed within changeReplayWindow.
func (s *Server) mayHaveMissedChange(listener *session) bool {
	filter, _ := listener.SubscriptionFilter()
	changeTime := s.lastChangeTime.Load()
	return filter.ToolsListChanged && changeTime != nil && time.Since(*changeTime) < changeReplayWindow
}
