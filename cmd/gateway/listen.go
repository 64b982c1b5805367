package main

import (
	"context"
	"errors"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// serveHTTP serves endpoint until ctx is canceled and the in-flight calls have finished.
func serveHTTP(ctx context.Context, settings *config.Settings, endpoint gateway.Endpoint, observability *telemetry) error {
	options := settings.Service
	options.Logger, options.MeterProvider, options.Metrics = observability.logger, observability.meterProvider, observability.metricsHandler
	tokenList, err := config.ReadSecret(config.AccessTokensVariable)
	if err == nil {
		options.AccessTokens, err = splitAccessTokens(tokenList)
	}
	if err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	service, err := gateway.NewService(ctx, endpoint, &options)
	if err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	return service.ListenAndServe(ctx, settings.ListenAddress)
}

func splitAccessTokens(list string) ([]string, error) {
	var tokens []string
	for token := range strings.SplitSeq(list, ",") {
		if token = strings.TrimSpace(token); token != "" {
			tokens = append(tokens, token)
		}
	}
	// "$A,$B" with neither set must not disable authentication.
	if list != "" && len(tokens) == 0 {
		return nil, errors.New(config.AccessTokensVariable + " is set but contains no token")
	}
	return tokens, nil
}
