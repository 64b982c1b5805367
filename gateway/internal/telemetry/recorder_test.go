package telemetry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const (
	metaParent   = "00-11111111111111111111111111111111-aaaaaaaaaaaaaaaa-01"
	headerParent = "00-22222222222222222222222222222222-bbbbbbbbbbbbbbbb-01"
)

var sampleRepairs = []coerce.Repair{{Path: "/private-key", Kind: "number"}, {Path: "/b", Kind: "date"}, {Path: "/c", Kind: "number"}}

func newMeteredRecorder() (*Recorder, *sdkmetric.ManualReader) {
	reader := sdkmetric.NewManualReader()
	return New(nil, sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), nil), reader
}

// collectMetrics returns the sum or observation count of each series, keyed by name{labels}.
func collectMetrics(t *testing.T, reader *sdkmetric.ManualReader) map[string]int64 {
	t.Helper()
	var data metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	values := map[string]int64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		key := func(labels attribute.Set) string {
			return m.Name + "{" + labels.Encoded(attribute.DefaultEncoder()) + "}"
		}
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, point := range data.DataPoints {
				values[key(point.Attributes)] = point.Value
			}
		case metricdata.Histogram[float64]:
			for _, point := range data.DataPoints {
				values[key(point.Attributes)] = int64(point.Count)
			}
		}
	}
	return values
}

func recordTestCall(ctx context.Context, r *Recorder, tool string, outcome Outcome, status int, repairs []coerce.Repair) {
	_, call := r.StartCall(ctx, tool, nil)
	call.RecordOutcome(outcome, status, repairs)
}

func TestMetrics(t *testing.T) {
	r, reader := newMeteredRecorder()
	recordTestCall(t.Context(), r, "get", OK, 200, sampleRepairs)
	recordTestCall(t.Context(), r, "get", OK, 204, nil)
	recordTestCall(t.Context(), r, "get", BackendError, 503, nil)
	recordTestCall(t.Context(), r, "", Rejected, 0, nil)
	recordTestCall(t.Context(), r, "\xff", Rejected, 0, nil)
	recordTestCall(t.Context(), r, strings.Repeat("x", 129), Rejected, 0, nil)
	r.StartCall(t.Context(), "running", nil)
	r.RecordReload("pets", nil)
	r.RecordReload("pets", errors.New("broken"))
	r.RecordDenial(t.Context(), "rate_limited", "127.0.0.1:1")

	expected := map[string]int64{
		"gateway.calls{outcome=ok,status=2xx,tool=get}":             2,
		"gateway.calls{outcome=backend_error,status=5xx,tool=get}":  1,
		"gateway.calls{outcome=refused,status=none,tool=(unknown)}": 3,
		"gateway.call.duration{tool=get}":                           3,
		"gateway.call.duration{tool=(unknown)}":                     3,
		"gateway.calls.in_flight{}":                                 1,
		"gateway.repairs{kind=number}":                              2,
		"gateway.repairs{kind=date}":                                1,
		"gateway.reloads{api=pets,outcome=ok}":                      1,
		"gateway.reloads{api=pets,outcome=failed}":                  1,
		"gateway.denials{reason=rate_limited}":                      1,
	}
	if diff := cmp.Diff(expected, collectMetrics(t, reader)); diff != "" {
		t.Error(diff)
	}
}

func TestSeriesAreBounded(t *testing.T) {
	r, reader := newMeteredRecorder()
	for i := range maxSeries + 700 {
		recordTestCall(t.Context(), r, fmt.Sprint("tool", i), OK, 200, nil)
	}
	recordTestCall(t.Context(), r, "tool0", OK, 200, nil)
	values := collectMetrics(t, reader)
	if actual := values["gateway.calls{outcome=ok,status=2xx,tool=(other)}"]; actual != 700 {
		t.Errorf("%d calls counted as other tools, expected 700", actual)
	}
	if actual := values["gateway.calls{outcome=ok,status=2xx,tool=tool0}"]; actual != 2 {
		t.Errorf("an early tool has %d calls, expected 2", actual)
	}
}

func TestLog(t *testing.T) {
	var out bytes.Buffer
	removeTimeAttributes := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "duration_ms" {
			return slog.Attr{}
		}
		return a
	}
	r := New(slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{ReplaceAttr: removeTimeAttributes})), nil, nil)
	ctx := caller.NewContext(t.Context(), &caller.Caller{ID: "oidc:ann", Token: "secret", Header: http.Header{"Traceparent": {headerParent}}})
	recordTestCall(ctx, r, "succeeded", OK, 200, nil)
	recordTestCall(ctx, r, "put", BackendError, 422, sampleRepairs)
	recordTestCall(t.Context(), r, "get", Failed, 0, nil)

	expected := `level=INFO msg="tool call" tool=put outcome=backend_error status=422 repairs="[number date]" caller=oidc:ann trace_id=22222222222222222222222222222222
level=WARN msg="tool call" tool=get outcome=failed
`
	if diff := cmp.Diff(expected, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestTraceIsContinued(t *testing.T) {
	tests := []struct{ name, meta, header, expected string }{
		{"from _meta", metaParent, "", metaParent},
		{"from headers", "", headerParent, headerParent},
		{"_meta first", metaParent, headerParent, metaParent},
		{"malformed _meta", "00-x\r\nX: y", headerParent, headerParent},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ctx := caller.NewContext(t.Context(), &caller.Caller{Header: http.Header{"Traceparent": {tt.header}, "Baggage": {"user=ann"}}})
			getInjectedHeaders := func(r *Recorder) http.Header {
				ctx, call := r.StartCall(ctx, "get", propagation.MapCarrier{"traceparent": tt.meta})
				defer call.RecordOutcome(BackendError, 404, sampleRepairs)
				sent := http.Header{}
				r.InjectTraceHeaders(ctx, sent)
				return sent
			}
			if diff := cmp.Diff(http.Header{"Traceparent": {tt.expected}}, getInjectedHeaders(New(nil, nil, nil))); diff != "" {
				t.Errorf("without a tracer: %s", diff)
			}

			spans := tracetest.NewSpanRecorder()
			sent := getInjectedHeaders(New(nil, nil, sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))))
			span := spans.Ended()[0]
			if actual := fmt.Sprintf("00-%s-%s-01", span.Parent().TraceID(), span.Parent().SpanID()); actual != tt.expected {
				t.Errorf("the span's parent is %s, expected %s", actual, tt.expected)
			}
			if expected := fmt.Sprintf("%s%s-01", tt.expected[:36], span.SpanContext().SpanID()); sent.Get("Traceparent") != expected {
				t.Errorf("the backend received %v, expected %s", sent, expected)
			}
		})
	}
}

func TestSpan(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	recordTestCall(t.Context(), New(nil, nil, sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))), "get", BackendError, 404, sampleRepairs)
	span := spans.Ended()[0]
	if span.Name() != "tools/call get" || span.Status().Code != codes.Error {
		t.Errorf("span %q has status %v", span.Name(), span.Status())
	}
	actual := map[attribute.Key]string{}
	for _, a := range span.Attributes() {
		actual[a.Key] = fmt.Sprint(a.Value.AsInterface())
	}
	expected := map[attribute.Key]string{
		"mcp.method.name": "tools/call", "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "get",
		"http.response.status_code": "404", "error.type": "tool_error", "gateway.outcome": "backend_error", "gateway.repairs": "[number date]",
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestUntracedCallAllocatesNothing(t *testing.T) {
	withMetrics, _ := newMeteredRecorder()
	ctx := caller.NewContext(t.Context(), &caller.Caller{Header: http.Header{}})
	for name, r := range map[string]*Recorder{"bare": New(nil, nil, nil), "with metrics": withMetrics} {
		sent := http.Header{}
		allocations := testing.AllocsPerRun(100, func() {
			ctx, call := r.StartCall(ctx, "get", nil)
			r.InjectTraceHeaders(ctx, sent)
			call.RecordOutcome(OK, 200, nil)
		})
		if allocations != 0 || len(sent) != 0 {
			t.Errorf("%s: %v allocations, headers %v", name, allocations, sent)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	withMetrics, _ := newMeteredRecorder()
	run := func(r *Recorder) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				recordTestCall(b.Context(), r, "get", OK, 200, nil)
			}
		}
	}
	b.Run("bare", run(New(nil, nil, nil)))
	b.Run("metrics", run(withMetrics))
	b.Run("traces", run(New(nil, nil, sdktrace.NewTracerProvider())))
}
