// Package telemetry reports tool calls as log lines, metrics and spans.
//
// The package never records an argument, a result or a credential. A call is recorded as its tool name, caller ID,
// outcome, status and repair kinds. Repair paths are omitted, since a map key is the caller's data.
//
// The package uses only OpenTelemetry's API. The program chooses the exporters.
package telemetry
