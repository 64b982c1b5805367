package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	initializeLine = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	modernMetaJSON = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

func serveLines(t *testing.T, g *gateway.Gateway, lines ...string) string {
	t.Helper()
	var out strings.Builder
	if err := g.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestHandshakeWaitsForSlowSpec(t *testing.T) {
	origin := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		<-time.After(500 * time.Millisecond)
		fmt.Fprint(w, `{"openapi":"3.1.0","info":{"title":"Tea Shop","description":"Sells tea.","version":"1"},"paths":{"/a":{"get":{}}}}`)
	})
	g := openGateway(t, nil, gateway.API{Spec: origin + "/openapi.json", BaseURL: origin})
	for _, line := range []string{initializeLine, `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + modernMetaJSON + `}}`} {
		assertContains(t, serveLines(t, g, line), `"title":"Tea Shop"`, "Sells tea.")
	}
}

func TestHandshakeExplainsMissingSpec(t *testing.T) {
	origin := startServer(t, http.NotFound)
	g := openGateway(t, nil, gateway.API{Spec: origin + "/openapi.json", BaseURL: origin})
	assertContains(t, serveLines(t, g, initializeLine), "has not loaded yet")
}

func TestRequestsFollowSemanticConventions(t *testing.T) {
	reader, spans := sdkmetric.NewManualReader(), tracetest.NewSpanRecorder()
	g, _ := openShopGateway(t, gateway.API{}, &gateway.Options{
		MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)),
		TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)),
	})
	for _, name := range []string{"get_lamp", "misspelled"} {
		serveLines(t, g, `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"`+name+`",`+modernMetaJSON+`}}`)
	}
	serveLines(t, g, `{"jsonrpc":"2.0","id":1,"method":"misspelled"}`)

	var collected metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	var series strings.Builder
	for _, m := range collected.ScopeMetrics[0].Metrics {
		if m.Name == "mcp.server.operation.duration" {
			for _, point := range m.Data.(metricdata.Histogram[float64]).DataPoints {
				fmt.Fprintln(&series, point.Attributes.Encoded(attribute.DefaultEncoder()))
			}
		}
	}
	assertContains(t, series.String(), "error.type=-32602,gen_ai.operation.name=execute_tool,gen_ai.tool.name=(unknown)", "mcp.method.name=_OTHER",
		"error.type=tool_error,gen_ai.operation.name=execute_tool,gen_ai.tool.name=get_lamp,mcp.method.name=tools/call,mcp.protocol.version=2026-07-28,network.transport=pipe\n")
	attributes := attribute.NewSet(spans.Ended()[0].Attributes()...)
	assertContains(t, attributes.Encoded(attribute.DefaultEncoder()), "jsonrpc.request.id=a,", "mcp.protocol.version=2026-07-28", "error.type=tool_error")
}
