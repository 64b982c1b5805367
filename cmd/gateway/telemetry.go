package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/exemplar"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
)

// flushTimeout limits how long an unreachable collector can delay the exit.
const flushTimeout = 3 * time.Second

// telemetry contains the process's logger, metrics and tracing. All fields but logger may be nil.
type telemetry struct {
	logger          *slog.Logger
	meterProvider   metric.MeterProvider
	metricsHandler  http.Handler // serves the metrics of meterProvider
	tracerProvider  trace.TracerProvider
	shutdownTracers func(context.Context) error
}

// startTelemetry sets up logging and tracing and, with --listen, metrics.
func startTelemetry(ctx context.Context, settings *config.Settings) (*telemetry, error) {
	logger, err := newLogger(os.Stderr, settings)
	if err != nil {
		return nil, terminal.NewExitError(terminal.ExitUsage, err)
	}
	observability := &telemetry{logger: logger}
	if settings.ListenAddress != "" {
		if err := observability.startMetrics(); err != nil {
			return nil, fmt.Errorf("starting metrics: %w", err)
		}
	}
	// The OTEL_ variables may be meant for another program in the same environment, so errors in them are not fatal.
	isEnabled, err := isTracingEnabled(os.Getenv)
	if isEnabled {
		err = observability.startTraces(ctx)
	}
	if err != nil {
		logger.Warn("tracing is disabled", "error", err)
	}
	return observability, nil
}

func newLogger(w io.Writer, settings *config.Settings) (*slog.Logger, error) {
	level := slog.LevelWarn
	if settings.ListenAddress != "" {
		level = slog.LevelInfo
	}
	if settings.LogLevel != "" && level.UnmarshalText([]byte(settings.LogLevel)) != nil {
		return nil, fmt.Errorf("--log-level %q: expected debug, info, warn or error", settings.LogLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch settings.LogFormat {
	case "", "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format %q: expected text or json", settings.LogFormat)
}

func (t *telemetry) startMetrics() error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	exporter, err := otelprometheus.New(
		otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo(), otelprometheus.WithoutTargetInfo())
	if err != nil {
		return err
	}
	t.meterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter), sdkmetric.WithExemplarFilter(exemplar.AlwaysOffFilter))
	t.metricsHandler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return nil
}

// isTracingEnabled reads the variables that OpenTelemetry's Go SDK leaves to the program. Unlike the standard's
// default, tracing is off until an exporter or endpoint is set, so that a desktop process opens no unrequested
// connection.
func isTracingEnabled(getenv func(string) string) (bool, error) {
	getOTLPSetting := func(setting string) string {
		return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+setting), getenv("OTEL_EXPORTER_OTLP_"+setting))
	}
	exporter := strings.ToLower(getenv("OTEL_TRACES_EXPORTER"))
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && getOTLPSetting("ENDPOINT") == "":
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; only otlp is supported", exporter)
	case strings.EqualFold(getOTLPSetting("PROTOCOL"), "grpc"):
		return false, fmt.Errorf("OTLP protocol %q is not supported; use http/protobuf or http/json", getOTLPSetting("PROTOCOL"))
	}
	return true, nil
}

func (t *telemetry) startTraces(ctx context.Context) error {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { t.logger.Warn("traces not exported", "error", err) }))
	serviceResource, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "gateway")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return err
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(serviceResource))
	t.tracerProvider, t.shutdownTracers = provider, provider.Shutdown
	return nil
}

// flushTraces exports the pending spans.
func (t *telemetry) flushTraces() {
	if t.shutdownTracers == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := t.shutdownTracers(ctx); err != nil {
		t.logger.Warn("traces not exported", "error", err)
	}
}
