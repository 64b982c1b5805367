package jsonrpc

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// Message is the parsed envelope of one JSON-RPC message. Each slice is verbatim JSON, or nil for an absent property.
type Message struct {
	Raw    []byte
	ID     []byte
	Method string
	Result []byte
	Error  []byte

	// These are properties of params.
	Name      string
	Meta      []byte
	Arguments []byte
	RequestID []byte

	argumentsEnd int
	// propertyCount counts the properties of the envelope and of params, duplicates included.
	propertyCount int
	isVersion2    bool
}

// IsRequest reports whether the sender expects a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// IsResponse reports whether m has a result or an error, and no method.
func (m *Message) IsResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }

// IsPlainCall reports whether m is a valid tools/call request from before protocol version 2026-07-28, whose params have
// only a name, arguments and _meta. Its fields then hold all that it means.
func (m *Message) IsPlainCall() bool {
	expectedCount := len([...]string{"jsonrpc", "id", "method", "params", "name"})
	for _, optional := range [...][]byte{m.Arguments, m.Meta} {
		if optional != nil {
			expectedCount++
		}
	}
	return m.Method == MethodCallTool && m.isVersion2 && IsValidID(m.ID) && m.Name != "" && m.propertyCount == expectedCount &&
		(m.Meta == nil || m.Meta[0] == '{' && rawjson.LookupPath(m.Meta, mcp.MetaKeyProtocolVersion) == nil)
}

// IsBatch reports whether Raw is a JSON array.
func (m *Message) IsBatch() bool { return bytes.HasPrefix(bytes.TrimSpace(m.Raw), []byte("[")) }

// HasResponses reports whether m is a response or a batch of responses.
func (m *Message) HasResponses() bool {
	messages := m.SplitBatch()
	return len(messages) > 0 && messages[0].IsResponse()
}

// SplitBatch returns the elements of a batch, or m alone if it is not one.
func (m *Message) SplitBatch() []Message {
	if !m.IsBatch() {
		return []Message{*m}
	}
	var messages []Message
	for element := range rawjson.IterateItems(m.Raw) {
		messages = append(messages, ParseOrOpaque(element))
	}
	return messages
}

// WithArguments returns a copy of Raw with params.arguments replaced, or Raw itself if that property is absent.
func (m *Message) WithArguments(arguments []byte) []byte {
	if m.Arguments == nil {
		return m.Raw
	}
	return slices.Concat(m.Raw[:m.argumentsEnd-len(m.Arguments)], arguments, m.Raw[m.argumentsEnd:])
}

// GetErrorCode returns error.code, or 0 if there is none.
func (m *Message) GetErrorCode() int {
	if m.Error == nil {
		return 0
	}
	code, _ := strconv.Atoi(string(rawjson.LookupPath(m.Error, "code")))
	return code
}

// GetErrorMessage returns error.message, or "" if there is none.
func (m *Message) GetErrorMessage() string {
	return rawjson.DecodeString(rawjson.LookupPath(m.Error, "message"))
}

// GetError returns error.message as an error, or nil if m has a result.
func (m *Message) GetError() error {
	if m.Result != nil {
		return nil
	}
	return errors.New(m.GetErrorMessage())
}

// IsValidID reports whether id is a JSON string or number.
func IsValidID(id []byte) bool {
	kind := jsontext.Value(id).Kind()
	return kind == '"' || kind == '0'
}

// NormalizeID returns a map key that is equal for all encodings of id, since a peer may escape a string differently.
func NormalizeID(id []byte) string {
	if len(id) > 0 && id[0] == '"' {
		return `"` + rawjson.DecodeString(id)
	}
	return strings.TrimSuffix(string(id), ".0")
}
