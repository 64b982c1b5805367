package jsonrpc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// NewMessage builds a request, or a notification if id is nil.
func NewMessage(id []byte, method string, params rawjson.Object) Message {
	envelope := rawjson.NewObject("jsonrpc", rawjson.QuoteString(mcp.JSONRPC_VERSION))
	if id != nil {
		envelope = envelope.WithProperty("id", id)
	}
	envelope = envelope.WithProperty("method", rawjson.QuoteString(method)).WithProperty("params", params.EncodeJSON())
	return Message{
		Raw: envelope.EncodeJSON(), ID: id, Method: method,
		Name: rawjson.DecodeString(params.GetValue("name")), Meta: params.GetValue("_meta"), RequestID: params.GetValue("requestId"),
	}
}

// NewResultMessage returns a success response without ID and Raw, which [WithID] adds.
func NewResultMessage(result rawjson.Object) Message { return Message{Result: result.EncodeJSON()} }

// NewErrorMessage returns an error response without ID and Raw, which [WithID] adds.
func NewErrorMessage(code int, text string) Message {
	return Message{Error: fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, rawjson.QuoteString(text))}
}

// NewReadErrorMessage is [NewErrorMessage] for an error from reading or parsing a message.
func NewReadErrorMessage(cause error) Message {
	if errors.Is(cause, ErrTooLarge) || errors.Is(cause, ErrNotObject) {
		return NewErrorMessage(mcp.INVALID_REQUEST, cause.Error())
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](cause); ok {
		cause = fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return NewErrorMessage(mcp.PARSE_ERROR, "the message cannot be read as JSON: "+cause.Error())
}

// WithID returns a complete response with id and m's result or error.
func WithID(m Message, id []byte) Message {
	return Message{Raw: AppendResponse(nil, m, id), ID: id, Result: m.Result, Error: m.Error}
}

// AppendResponse appends a response with id and m's result or error. An invalid id is encoded as null.
func AppendResponse(dst []byte, m Message, id []byte) []byte {
	if !IsValidID(id) {
		id = []byte("null")
	}
	const prefix = `{"jsonrpc":"2.0","id":`
	name, body := `,"result":`, m.Result
	if m.Error != nil {
		name, body = `,"error":`, m.Error
	}
	dst = slices.Grow(dst, len(prefix)+len(id)+len(name)+len(body)+1)
	dst = append(append(dst, prefix...), id...)
	return append(append(append(dst, name...), body...), '}')
}

// RemoveLineBreaks trims valid JSON and replaces its line breaks, which can only be whitespace, with spaces in place.
func RemoveLineBreaks(message []byte) []byte {
	message = bytes.TrimSpace(message)
	for _, lineBreak := range []byte("\n\r") {
		for rest := message; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	return message
}
