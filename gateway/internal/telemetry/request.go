package telemetry

import (
	"context"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const (
	methodCallTool = "tools/call"
	// toolErrorType is the error.type that OpenTelemetry's conventions for MCP give a result with isError.
	toolErrorType = "tool_error"
)

// Request describes an MCP request. Method and ProtocolVersion are label values, so each must come from a small set.
type Request struct {
	Method, ProtocolVersion string
	// ID is the JSON-RPC id as text.
	ID     string
	IsHTTP bool
}

// RequestOutcome is the response to a [Request].
type RequestOutcome struct {
	// Tool is the name of the called tool if that exists, and otherwise "".
	Tool string
	// ErrorCode is the JSON-RPC error code, or 0 for a result.
	ErrorCode   int
	IsToolError bool
}

type requestKey struct{}

// RecordsRequests reports whether [WithRequest] and [Recorder.RecordRequest] have any effect.
func (r *Recorder) RecordsRequests() bool { return r.metrics != nil || r.tracer != nil }

// WithRequest returns a context in which the span of a call gets the attributes of request.
func WithRequest(ctx context.Context, request Request) context.Context {
	return context.WithValue(ctx, requestKey{}, request)
}

// RecordRequest adds a request to the metric mcp.server.operation.duration.
func (r *Recorder) RecordRequest(ctx context.Context, request Request, outcome RequestOutcome, elapsed time.Duration) {
	if r.metrics != nil {
		request.ID = ""
		r.metrics.requestDuration.Record(ctx, elapsed.Seconds(), r.metrics.labels.getRequestOptions(requestSeriesKey{request, outcome})...)
	}
}

func (r Request) listTransportAttributes() []attribute.KeyValue {
	attributes := []attribute.KeyValue{attribute.String("network.transport", "pipe")}
	if r.IsHTTP {
		attributes = []attribute.KeyValue{attribute.String("network.transport", "tcp"), attribute.String("network.protocol.name", "http")}
	}
	if r.ProtocolVersion != "" {
		attributes = append(attributes, attribute.String("mcp.protocol.version", r.ProtocolVersion))
	}
	return attributes
}

type requestSeriesKey struct {
	Request
	RequestOutcome
}

func (l *labelCache) getRequestOptions(key requestSeriesKey) []metric.RecordOption {
	l.mu.Lock()
	defer l.mu.Unlock()
	options, ok := l.requestOptionsByKey[key]
	if !ok && len(l.requestOptionsByKey) >= maxSeries && key.Tool != "" {
		key.Tool = otherTools
		options, ok = l.requestOptionsByKey[key]
	}
	if !ok {
		key.Tool = strings.Clone(key.Tool)
		options = []metric.RecordOption{metric.WithAttributes(key.listAttributes()...)}
		if l.requestOptionsByKey == nil {
			l.requestOptionsByKey = map[requestSeriesKey][]metric.RecordOption{}
		}
		l.requestOptionsByKey[key] = options
	}
	return options
}

func (k requestSeriesKey) listAttributes() []attribute.KeyValue {
	attributes := append(k.listTransportAttributes(), attribute.String("mcp.method.name", k.Method))
	if k.Method == methodCallTool {
		attributes = append(attributes, attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", formatToolLabel(k.Tool)))
	}
	switch code := strconv.Itoa(k.ErrorCode); {
	case k.ErrorCode != 0:
		return append(attributes, attribute.String("error.type", code), attribute.String("rpc.response.status_code", code))
	case k.IsToolError:
		return append(attributes, attribute.String("error.type", toolErrorType))
	}
	return attributes
}
