package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestCallThroughLongUnionChain(t *testing.T) {
	const linkCount = 1000
	for name, otherBranch := range map[string]string{"nullable": "{type: 'null'}", "constant": "{const: other}"} {
		t.Run(name, func(t *testing.T) {
			var schemas strings.Builder
			for index := range linkCount {
				fmt.Fprintf(&schemas, "S%d: {oneOf: [{$ref: '#/components/schemas/S%d'}, %s]}, ", index, index+1, otherBranch)
			}
			fmt.Fprintf(&schemas, "S%d: {type: object, properties: {count: {type: integer}}}", linkCount)
			spec := `{openapi: 3.1.0, components: {schemas: {` + schemas.String() + `}}, paths: {/a: {post: {operationId: send,
				requestBody: {content: {application/json: {schema: {properties: {v: {$ref: '#/components/schemas/S0'}}}}}}}}}}`
			backend := startServer(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
			g := openGateway(t, nil, gateway.API{SpecData: []byte(spec), BaseURL: backend})
			assertContains(t, mustCall(t.Context(), t, g, "send", `{"v":{"count":"1"}}`).Text(), `{"v":{"count":1}}`)
			assertContains(t, mustCall(t.Context(), t, g, "send", `{"v":{"count":"x"}}`).Text(), "v.count", "an integer")
		})
	}
}
