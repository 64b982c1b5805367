package telemetry

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/openapi-mcp/mcp-gateway/coerce"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const scopeName = "github.com/openapi-mcp/mcp-gateway/gateway"

// Outcome classifies the result of a call.
type Outcome uint8

// The outcomes of a call.
const (
	OK            Outcome = iota
	Rejected              // no request was sent: invalid arguments, an unknown tool, or a write by a read-only caller
	BackendError          // the backend responded with an error
	Failed                // no usable response was received
	Cancelled             // the client cancelled the call
	InputRequired         // no request was sent, and the client was asked for its user's confirmation
)

// String returns the outcome as a label value.
func (o Outcome) String() string {
	return [...]string{"ok", "refused", "backend_error", "failed", "cancelled", "input_required"}[o]
}

// Recorder records calls, reloads and denials. It is safe for concurrent use.
type Recorder struct {
	logger  *slog.Logger
	metrics *instruments // nil without a meter provider
	tracer  trace.Tracer // nil without a tracer provider
}

// New returns a Recorder. A nil argument disables that signal at no cost.
func New(logger *slog.Logger, meters metric.MeterProvider, tracers trace.TracerProvider) *Recorder {
	r := &Recorder{logger: logger}
	if logger == nil {
		r.logger = slog.New(slog.DiscardHandler)
	}
	if meters != nil {
		var err error
		if r.metrics, err = newInstruments(meters.Meter(scopeName)); err != nil {
			r.logger.Warn("metrics are disabled", "error", err)
		}
	}
	if tracers != nil {
		r.tracer = tracers.Tracer(scopeName)
	}
	return r
}

// Call is a tool call in progress.
type Call struct {
	recorder *Recorder
	ctx      context.Context
	tool     string
	start    time.Time
}

// StartCall starts recording a call; RecordOutcome must be called exactly once on the result. tool is "" for an unknown
// tool, so that invalid names do not become label values. The call continues the trace in parent, which contains the
// request's _meta and may be nil, or else the trace in the caller's headers.
func (r *Recorder) StartCall(ctx context.Context, tool string, parent propagation.TextMapCarrier) (context.Context, Call) {
	tool = formatToolLabel(tool)
	ctx = continueTrace(ctx, parent)
	if r.tracer != nil {
		ctx = r.startSpan(ctx, tool)
	}
	if r.metrics != nil {
		r.metrics.inFlight.Add(1)
	}
	return ctx, Call{recorder: r, ctx: ctx, tool: tool, start: time.Now()}
}

// RecordOutcome records the finished call. status is the backend's HTTP status code, or 0 without a response.
func (c Call) RecordOutcome(outcome Outcome, status int, repairs []coerce.Repair) {
	r := c.recorder
	summary := callSummary{tool: c.tool, outcome: outcome, status: status, repairs: repairs, elapsed: time.Since(c.start)}
	if r.metrics != nil {
		r.metrics.inFlight.Add(-1)
		r.metrics.recordCall(c.ctx, summary)
	}
	if r.tracer != nil {
		endSpan(trace.SpanFromContext(c.ctx), summary)
	}
	r.logCall(c.ctx, summary)
}

// callSummary contains the recorded fields of a finished call.
type callSummary struct {
	tool    string
	outcome Outcome
	status  int
	repairs []coerce.Repair
	elapsed time.Duration
}

// RecordReload records an attempt to reload an API's spec. err is logged, so it must not contain a secret.
func (r *Recorder) RecordReload(api string, err error) {
	logger, outcome := r.logger, OK
	if api != "" {
		logger = logger.With("api", api)
	}
	if err != nil {
		outcome = Failed
		logger.Warn("spec not reloaded", "error", err)
	} else {
		logger.Info("spec reloaded")
	}
	if r.metrics != nil {
		r.metrics.recordReload(api, outcome)
	}
}

// RecordDenial records a denied HTTP request. reason is a label value, so it must come from a small fixed set.
func (r *Recorder) RecordDenial(ctx context.Context, reason, remoteAddress string) {
	attributes := []slog.Attr{slog.String("reason", reason), slog.String("remote", remoteAddress)}
	if identity := caller.FromContext(ctx); identity != nil {
		attributes = append(attributes, slog.String("caller", identity.ID))
	}
	r.logger.LogAttrs(ctx, slog.LevelInfo, "request denied", attributes...)
	if r.metrics != nil {
		r.metrics.recordDenial(ctx, reason)
	}
}
