package telemetry

import (
	"context"
	"log/slog"
	"slices"

	"go.opentelemetry.io/otel/trace"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// getLogLevel returns debug for a success: a log line costs a system call, which is significant for a small call.
func (o Outcome) getLogLevel() slog.Level {
	switch o {
	case OK:
		return slog.LevelDebug
	case Failed:
		return slog.LevelWarn
	default:
		return slog.LevelInfo
	}
}

func (r *Recorder) logCall(ctx context.Context, summary callSummary) {
	level := summary.outcome.getLogLevel()
	if !r.logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("tool", summary.tool),
		slog.String("outcome", summary.outcome.String()),
		slog.Float64("duration_ms", float64(summary.elapsed.Microseconds())/1000),
	}
	if summary.status != 0 {
		attrs = append(attrs, slog.Int("status", summary.status))
	}
	if len(summary.repairs) > 0 {
		attrs = append(attrs, slog.Any("repairs", listRepairKinds(summary.repairs)))
	}
	if identity := caller.FromContext(ctx); identity != nil {
		attrs = append(attrs, slog.String("caller", identity.ID))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		attrs = append(attrs, slog.String("trace_id", span.TraceID().String()))
	}
	r.logger.LogAttrs(ctx, level, "tool call", attrs...)
}

// listRepairKinds returns the distinct kinds, in order of first occurrence.
func listRepairKinds(repairs []coerce.Repair) []string {
	var kinds []string
	for _, repair := range repairs {
		if kind := string(repair.Kind); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
