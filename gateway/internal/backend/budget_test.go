package backend

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

func TestOnlyLargeResponsesWaitForBudget(t *testing.T) {
	for _, sized := range []bool{true, false} {
		body := make([]byte, 4*smallResponseBytes)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				_, _ = w.Write(body[:smallResponseBytes/2])
				return
			}
			if sized {
				w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			}
			_, _ = w.Write(body)
		}))
		defer server.Close()
		const size = 12 * smallResponseBytes // the body exceeds the overflow pool
		budget := membudget.New(size, smallResponseBytes)
		canReserve := func(size int) bool {
			reservation, err := budget.Reserve(newTimeoutContext(t, 20*time.Millisecond), size)
			reservation.Release()
			return err == nil
		}
		b := testSetup{config: Config{Budget: budget}}.newBinding(t, server.URL)
		others, _ := budget.Reserve(t.Context(), size)

		assertEqual(t, "small response", len(mustCallOperation(t, b, "POST").Body), smallResponseBytes/2)
		if response, err := callOperation(newTimeoutContext(t, 100*time.Millisecond), b, "GET"); !errors.Is(err, context.DeadlineExceeded) && !response.Truncated {
			t.Errorf("a large response was read without a reservation: %v", err)
		}
		others.Release()
		response := mustCallOperation(t, b, "GET")
		assertEqual(t, "large response", len(response.Body), len(body))
		assertEqual(t, "remaining budget is available", canReserve(size-cap(response.Body)), true)
		assertEqual(t, "one more byte is available", canReserve(size-cap(response.Body)+1), false)
		response.Release()
		assertEqual(t, "whole budget is available", canReserve(size), true)
	}
}
