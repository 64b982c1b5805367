package telemetry

import (
	"context"
	"errors"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

type instruments struct {
	calls    metric.Int64Counter
	duration metric.Float64Histogram
	repairs  metric.Int64Counter
	reloads  metric.Int64Counter
	denials  metric.Int64Counter
	inFlight atomic.Int64
	labels   labelCache

	requestDuration metric.Float64Histogram
}

func newInstruments(meter metric.Meter) (*instruments, error) {
	var errs []error
	newCounter := func(name, description string) metric.Int64Counter {
		c, err := meter.Int64Counter(name, metric.WithDescription(description))
		errs = append(errs, err)
		return c
	}
	m := &instruments{
		calls:   newCounter("gateway.calls", "Tool calls, by tool, outcome and class of backend status."),
		repairs: newCounter("gateway.repairs", "Repairs made to arguments, by kind."),
		reloads: newCounter("gateway.reloads", "Attempts to reload a spec, by API and outcome."),
		denials: newCounter("gateway.denials", "HTTP requests denied by access control, by reason."),
	}
	var durationErr, requestErr error
	m.requestDuration, requestErr = meter.Float64Histogram("mcp.server.operation.duration",
		metric.WithDescription("Duration of MCP requests, from receipt to the result."), metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(.01, .02, .05, .1, .2, .5, 1, 2, 5, 10, 30, 60, 120, 300))
	m.duration, durationErr = meter.Float64Histogram("gateway.call.duration",
		metric.WithDescription("Duration of tool calls, including backend latency."), metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60))
	inFlight, gaugeErr := meter.Int64ObservableUpDownCounter("gateway.calls.in_flight",
		metric.WithDescription("Tool calls in flight."))
	if err := errors.Join(append(errs, durationErr, requestErr, gaugeErr)...); err != nil {
		return nil, err
	}
	// Unlike a callback passed as an instrument option, this one also runs when several recorders share a provider.
	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		o.ObserveInt64(inFlight, m.inFlight.Load())
		return nil
	}, inFlight)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *instruments) recordCall(ctx context.Context, summary callSummary) {
	options := m.labels.getOptions(seriesKey{tool: summary.tool, outcome: summary.outcome, statusClass: formatStatusClass(summary.status)})
	m.calls.Add(ctx, 1, options.count...)
	m.duration.Record(ctx, summary.elapsed.Seconds(), options.duration...)
	if len(summary.repairs) == 0 {
		return
	}
	counts := make(map[coerce.Kind]int64)
	for _, repair := range summary.repairs {
		counts[repair.Kind]++
	}
	for kind, n := range counts {
		m.repairs.Add(ctx, n, metric.WithAttributes(attribute.String("kind", string(kind))))
	}
}

func (m *instruments) recordReload(api string, outcome Outcome) {
	m.reloads.Add(context.Background(), 1,
		metric.WithAttributes(attribute.String("api", api), attribute.String("outcome", outcome.String())))
}

func (m *instruments) recordDenial(ctx context.Context, reason string) {
	m.denials.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", reason)))
}
