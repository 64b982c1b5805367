package tool

import (
	"context"
	"errors"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// RecordTelemetry returns the middleware that logs, measures and traces each call of an operation.
func RecordTelemetry(recorder *telemetry.Recorder) Middleware {
	return func(next Handler) Handler {
		return func(ctx context.Context, call *Call) (*Response, error) {
			operation := call.Tool.GetOperation()
			if operation == nil {
				return next(ctx, call)
			}
			ctx, record := recorder.StartCall(ctx, operation.Name, call.Request.TraceParent)
			response, err := next(ctx, call)
			switch outcome := classifyOutcome(ctx, response, err); {
			case outcome == telemetry.Rejected, outcome == telemetry.InputRequired:
				record.RecordOutcome(outcome, 0, nil)
			case err != nil:
				record.RecordOutcome(outcome, 0, call.Arguments.Repairs)
			default:
				record.RecordOutcome(outcome, response.Status, call.Arguments.Repairs)
			}
			return response, err
		}
	}
}

// classifyOutcome classifies the results of a [Handler].
func classifyOutcome(ctx context.Context, response *Response, err error) telemetry.Outcome {
	switch {
	case errors.Is(err, ErrInputRequired):
		return telemetry.InputRequired
	case IsRejection(err):
		return telemetry.Rejected
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return telemetry.Cancelled
	case err != nil:
		return telemetry.Failed
	case response.IsError:
		return telemetry.BackendError
	}
	return telemetry.OK
}
