package jsonrpc

import (
	"slices"
	"unsafe"

	"github.com/tidwall/gjson"
)

// minSkipBytes is the message size from which skipping the arguments is faster than validating them.
const minSkipBytes = 4 << 10

// ParseEnvelopeSkippingArguments is [ParseEnvelope] for a caller that validates the arguments itself. In a large message it
// only finds their end offset, in a third of the time, so they may be invalid JSON. The rest is validated.
func ParseEnvelopeSkippingArguments(raw []byte) (Message, error) {
	if len(raw) < minSkipBytes {
		return ParseEnvelope(raw)
	}
	found := gjson.Get(unsafe.String(unsafe.SliceData(raw), len(raw)), "params.arguments")
	start, end := found.Index, found.Index+len(found.Raw)
	if !found.IsObject() {
		return ParseEnvelope(raw)
	}
	const placeholder = "{}"
	m, err := scanEnvelope(slices.Concat(raw[:start], []byte(placeholder), raw[end:]))
	if err != nil || m.argumentsEnd != start+len(placeholder) {
		return ParseEnvelope(raw)
	}
	m.Raw, m.Arguments, m.argumentsEnd = raw, raw[start:end:end], end
	return m, nil
}
