package telemetry

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const maxRequestIDRunes = 128

// ExtractTraceParent returns the trace context that a client sent in _meta, or nil.
func ExtractTraceParent(meta []byte) propagation.TextMapCarrier {
	if meta == nil || rawjson.LookupPath(meta, "traceparent") == nil {
		return nil
	}
	carrier := propagation.MapCarrier{}
	for property := range rawjson.IterateProperties(meta) {
		carrier[rawjson.DecodeString(property.Name)] = rawjson.DecodeString(property.Value)
	}
	return carrier
}

// continueTrace adds the client's W3C trace context to ctx. It does so without a tracer too, so that a gateway that
// exports no spans still propagates the trace. Baggage is not propagated: it is client data, not intended for the
// backend.
func continueTrace(ctx context.Context, meta propagation.TextMapCarrier) context.Context {
	if meta != nil {
		if continued := (propagation.TraceContext{}).Extract(ctx, meta); continued != ctx {
			return continued
		}
	}
	if trace.SpanContextFromContext(ctx).IsValid() {
		return ctx // the embedding program has continued the trace already
	}
	if identity := caller.FromContext(ctx); identity != nil && len(identity.Header["Traceparent"]) > 0 {
		return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(identity.Header))
	}
	return ctx
}

// InjectTraceHeaders adds the trace headers of the call in ctx, if it has a trace, to a backend request.
func (r *Recorder) InjectTraceHeaders(ctx context.Context, h http.Header) {
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(h))
}

// startSpan names the span and its attributes after OpenTelemetry's conventions for MCP.
func (r *Recorder) startSpan(ctx context.Context, tool string) context.Context {
	attributes := []attribute.KeyValue{
		attribute.String("mcp.method.name", methodCallTool),
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", tool),
	}
	if request, ok := ctx.Value(requestKey{}).(Request); ok {
		attributes = append(attributes, attribute.String("jsonrpc.request.id", truncate.LimitRunes(request.ID, maxRequestIDRunes)))
		attributes = append(attributes, request.listTransportAttributes()...)
	}
	ctx, _ = r.tracer.Start(ctx, methodCallTool+" "+tool, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attributes...))
	return ctx
}

func endSpan(span trace.Span, summary callSummary) {
	defer span.End()
	if !span.IsRecording() {
		return
	}
	if summary.status != 0 {
		span.SetAttributes(attribute.Int("http.response.status_code", summary.status))
	}
	if len(summary.repairs) > 0 {
		span.SetAttributes(attribute.StringSlice("gateway.repairs", listRepairKinds(summary.repairs)))
	}
	span.SetAttributes(attribute.String("gateway.outcome", summary.outcome.String()))
	if summary.outcome != OK && summary.outcome != InputRequired {
		span.SetAttributes(attribute.String("error.type", summary.getErrorType()))
		span.SetStatus(codes.Error, "")
	}
}

// getErrorType returns the error.type of a call that did not succeed.
func (s callSummary) getErrorType() string {
	switch {
	case s.tool == unknownTool && s.outcome == Rejected:
		return "-32602" // the JSON-RPC error code for an unknown tool
	case s.outcome == Cancelled:
		return s.outcome.String()
	}
	return toolErrorType
}
