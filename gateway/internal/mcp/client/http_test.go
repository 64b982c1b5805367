package client

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func FuzzEvents(f *testing.F) {
	f.Add("id: 1\r\nretry: 5\nevent: message\n: note\n", `{"a":1}`)
	f.Fuzz(func(t *testing.T, noise, data string) {
		if strings.ContainsAny(data, "\r\n") || strings.TrimSpace(data) == "" {
			return
		}
		var last string
		_ = new(streamCursor).readEvents(strings.NewReader(noise+"\n\ndata: "+data+"\n\n"), func(actual []byte) bool {
			last = string(actual)
			return true
		})
		if last != data {
			t.Errorf("actual %q, expected %q", last, data)
		}
	})
}

func TestIdleConnectionIsClosedBeforeServerTimeout(t *testing.T) {
	t.Parallel()
	closed := make(chan struct{})
	upstream := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	upstream.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	upstream.Start()
	defer upstream.Close()
	response, err := newHTTPClient().Post(upstream.URL, "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	select {
	case <-closed:
	case <-time.After(5 * time.Second): // the keep-alive timeout of uvicorn and Node
		t.Error("the connection is still open")
	}
}
