package proxy

import (
	"bytes"
	"context"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// callRecorder reports tool calls to telemetry and, unless auditLog is nil, to the audit log.
type callRecorder struct {
	telemetry *telemetry.Recorder
	auditLog  *audit.Log
}

func (r callRecorder) startEntry(ctx context.Context, clientName string, m jsonrpc.Message, c repairedCall) *audit.Entry {
	var passwordNames []string
	if c.tool != nil {
		passwordNames = c.tool.getPasswordNames()
	}
	entry := r.auditLog.StartEntry(ctx, clientName, m.Name, m.Arguments, passwordNames...)
	entry.AddRepairs(m.Arguments, c.arguments, c.repairs)
	return entry
}

func (r callRecorder) startTelemetry(ctx context.Context, m jsonrpc.Message, c repairedCall) telemetry.Call {
	name := m.Name
	if c.tool == nil {
		name = "" // bounds the cardinality of the metric label
	}
	_, started := r.telemetry.StartCall(ctx, name, telemetry.ExtractTraceParent(m.Meta))
	return started
}

// startCall returns the function that takes the response, or the zero Message if the call was cancelled. After an error,
// the call must not be sent. A tool counts as a write unless the server marks it as read-only.
func (r callRecorder) startCall(ctx context.Context, getClientName func() string, m jsonrpc.Message, c repairedCall) (func(response jsonrpc.Message), error) {
	var entry *audit.Entry
	if r.auditLog != nil {
		entry = r.startEntry(ctx, getClientName(), m, c)
		entry.RequestBytes = len(c.arguments)
	}
	if entry != nil && (c.tool == nil || !c.tool.hints.ReadOnly) {
		if err := entry.WriteStart(); err != nil {
			r.startTelemetry(ctx, m, c).RecordOutcome(telemetry.Rejected, 0, nil)
			return nil, err
		}
	}
	started, repairs := r.startTelemetry(ctx, m, c), c.repairs
	return func(response jsonrpc.Message) {
		outcome := classifyOutcome(response)
		started.RecordOutcome(outcome, 0, repairs)
		if entry != nil {
			entry.ResponseBytes = len(response.Result)
			entry.WriteOutcome(outcome.String(), response.GetErrorMessage())
		}
	}, nil
}

// recordRejectedCall reports a call that was not sent.
func (r callRecorder) recordRejectedCall(ctx context.Context, getClientName func() string, m jsonrpc.Message, c repairedCall, rejection jsonrpc.Message) {
	r.startTelemetry(ctx, m, c).RecordOutcome(telemetry.Rejected, 0, nil)
	if r.auditLog != nil {
		r.startEntry(ctx, getClientName(), m, c).WriteOutcome(telemetry.Rejected.String(), rejection.GetErrorMessage())
	}
}

func classifyOutcome(response jsonrpc.Message) telemetry.Outcome {
	switch {
	case response.Error != nil:
		return telemetry.Failed
	case response.Result == nil:
		return telemetry.Cancelled
	case bytes.Contains(response.Result, []byte(`"isError"`)) && isTrue(rawjson.LookupPath(response.Result, "isError")):
		return telemetry.BackendError
	default:
		return telemetry.OK
	}
}
