package server

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// A throttledClient accepts a response at bytesPerSecond, after an initial pause, until its write deadline is set.
type throttledClient struct {
	*httptest.ResponseRecorder
	pause          time.Duration
	bytesPerSecond int
	disconnected   chan struct{}
}

func (c *throttledClient) Write(data []byte) (int, error) {
	select {
	case <-time.After(c.pause + time.Duration(len(data))*time.Second/time.Duration(c.bytesPerSecond)):
		c.pause = 0
		return c.ResponseRecorder.Write(data)
	case <-c.disconnected:
		return 0, os.ErrDeadlineExceeded
	}
}

func (c *throttledClient) SetWriteDeadline(time.Time) error {
	close(c.disconnected)
	return nil
}

func TestStalledClientsShortenTheStallTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const resultSize, resultsPerBudget, stalledCount, slowRate, fastRate = 300 << 10, 10, 100, 64 << 10, 1 << 30
		const windowUpdateDelay = 700 * time.Millisecond // 128 KB at 200 KB/s
		server, tools := newLargeResultServer(resultSize)
		tools.budget = membudget.New(resultsPerBudget*resultSize, 1)
		// callTool reports whether the client received the whole result.
		callTool := func(pause time.Duration, bytesPerSecond int) bool {
			client := &throttledClient{httptest.NewRecorder(), pause, bytesPerSecond, make(chan struct{})}
			request := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(formatCall(1, "large", "{}")))
			request.Header.Set("Content-Type", "application/json")
			server.ServeHTTP(client, request)
			return client.Body.Len() > resultSize
		}
		var clients sync.WaitGroup
		startClients := func(count int, pause time.Duration, bytesPerSecond int, expectsResult bool) {
			for range count {
				clients.Go(func() {
					if !callTool(pause, bytesPerSecond) && expectsResult {
						t.Errorf("a client with a pause of %v and %d bytes per second was disconnected", pause, bytesPerSecond)
					}
				})
			}
			synctest.Wait()
		}

		startClients(stalledCount/2, time.Minute, fastRate, false)
		startClients(1, 0, slowRate, true)
		startClients(1, windowUpdateDelay, fastRate, true)
		startClients(stalledCount/2, time.Minute, fastRate, false)
		start := time.Now()
		if isComplete := callTool(0, fastRate); !isComplete || time.Since(start) > 3*maxStallTimeout {
			t.Errorf("the last call took %v (complete: %t), expected at most %v", time.Since(start), isComplete, 3*maxStallTimeout)
		}
		clients.Wait() // the last stalled clients resume after a minute, which is after stallTimeoutResetDelay

		startClients(2*resultsPerBudget, maxStallTimeout-time.Second, fastRate, true)
		clients.Wait()
	})
}
