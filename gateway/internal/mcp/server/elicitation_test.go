package server

import (
	"testing"
	"testing/synctest"
)

func TestLegacyElicitation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newTestServer()
		c := connectStdio(t, s)
		c.sendLines(formatInitialize("2025-06-18", `{"elicitation":{}}`))
		c.expectLine(`"result"`)
		requestInput := func(expectedID string) {
			c.sendLines(formatCall(7, "confirm", `{}`))
			c.expectLine(`"id":`+expectedID, `"method":"elicitation/create"`, "Delete?")
		}

		requestInput("1")
		c.sendLines(`{"jsonrpc":"2.0","id":99,"result":{"action":"decline"}}`, `{"jsonrpc":"2.0","id":1,"result":{"action":"accept"}}`)
		c.expectLine("state-1/accept")

		requestInput("2")
		c.sendLines(`{"jsonrpc":"2.0","id":2,"error":{"code":-32601,"message":"no"}}`)
		c.expectLine("state-1/cancel")

		requestInput("3") // times out
		c.expectLine("notifications/cancelled", `"requestId":3`)
		c.expectLine("state-1/cancel")

		requestInput("4")
		c.in.Close()
		c.expectLine("notifications/cancelled", `"requestId":4`)
		c.expectLine("state-1/cancel")
	})
}
