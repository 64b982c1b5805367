package tool

import (
	"context"
	"slices"
)

// Handler runs a call. It returns either a Response, which the caller releases, or an error.
type Handler func(ctx context.Context, call *Call) (*Response, error)

// Middleware wraps a Handler with one concern. It returns a [RejectionError] if it does not call next.
type Middleware func(next Handler) Handler

// BuildPipeline returns a Handler that passes a call through the middleware, in order, and then invokes its tool.
func BuildPipeline(middleware ...Middleware) Handler {
	handler := invokeTool
	for _, wrap := range slices.Backward(middleware) {
		handler = wrap(handler)
	}
	return handler
}

func invokeTool(ctx context.Context, call *Call) (*Response, error) {
	return call.Tool.Invoke(ctx, call)
}
