package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

func TestIsTracingEnabled(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 "
	tests := []struct {
		env       string
		isEnabled bool
		warning   string
	}{
		{env: ""},
		{env: "OTEL_SERVICE_NAME=x OTEL_EXPORTER_OTLP_PROTOCOL=grpc"},
		{env: endpoint, isEnabled: true},
		{env: "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:4318/v1/traces", isEnabled: true},
		{env: "OTEL_TRACES_EXPORTER=OTLP", isEnabled: true},
		{env: endpoint + "OTEL_TRACES_EXPORTER=none"},
		{env: endpoint + "OTEL_SDK_DISABLED=TRUE"},
		{env: endpoint + "OTEL_TRACES_EXPORTER=zipkin", warning: "only otlp"},
		{env: endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", warning: "http/protobuf"},
		{env: endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/json", isEnabled: true},
	}
	for _, tt := range tests {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(tt.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		isEnabled, err := isTracingEnabled(func(name string) string { return env[name] })
		if isEnabled != tt.isEnabled || (err != nil) != (tt.warning != "") || err != nil && !strings.Contains(err.Error(), tt.warning) {
			t.Errorf("%s: actual %t, %v", tt.env, isEnabled, err)
		}
	}
}

func TestLogLevels(t *testing.T) {
	tests := []struct {
		level         string
		listenAddress string
		lines         int
	}{{"", "", 1}, {"", ":80", 2}, {"DEBUG", "", 3}, {"error", ":80", 0}}
	for _, tt := range tests {
		var out bytes.Buffer
		logger, err := newLogger(&out, &config.Settings{LogLevel: tt.level, ListenAddress: tt.listenAddress})
		if err != nil {
			t.Fatal(err)
		}
		logger.Debug("one")
		logger.Info("two")
		logger.Warn("three")
		if actual := strings.Count(out.String(), "\n"); actual != tt.lines {
			t.Errorf("%+v: actual %d lines", tt, actual)
		}
	}
}
