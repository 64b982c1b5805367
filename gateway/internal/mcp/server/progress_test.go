package server

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLongHTTPCall(t *testing.T) {
	const (
		withToken = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait","_meta":{"progressToken":9007199254740993}}}`
		bothTypes = "application/json, text/event-stream"
	)
	for _, tc := range []struct {
		name, body, accept string
		duration           time.Duration
		progressCount      int
		isStream           bool
	}{
		{"short", withToken, bothTypes, time.Second, 0, false},
		{"long", withToken, bothTypes, 5 * time.Second, 2, true},
		{"JSON only", withToken, "application/json", time.Minute, 0, false},
		{"no token", formatCall(1, "wait", `{}`), bothTypes, 5 * time.Second, 0, false},
		{"keep-alive", formatCall(1, "wait", `{}`), bothTypes, time.Minute, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, tools := newTestServer()
			time.AfterFunc(tc.duration, func() { close(tools.release) })
			response := postMessage(t.Context(), s, "/", tc.body, "Accept", tc.accept)
			time.Sleep(time.Minute) // nothing may follow the response
			body := response.Body.String()
			if strings.Count(body, `"progressToken":9007199254740993`) != tc.progressCount || !strings.HasSuffix(strings.TrimSpace(body), "}]}}") ||
				(response.Header().Get("X-Accel-Buffering") == "no") != tc.isStream {
				t.Errorf("%s: %v %q", tc.name, response.Header(), body)
			}
		})
	}
}
