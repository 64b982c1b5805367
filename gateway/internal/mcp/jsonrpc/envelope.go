package jsonrpc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// ErrNotObject reports valid JSON that cannot be one message, such as a batch.
var ErrNotObject = errors.New("a message must be one JSON object; batches are allowed only in protocol version 2025-03-26")

// ParseOrOpaque is [ParseEnvelope] for a proxy: for a malformed line it sets only Raw, and leaves the error to the receiver.
func ParseOrOpaque(line []byte) Message {
	m, err := ParseEnvelope(line)
	if err != nil {
		return Message{Raw: line}
	}
	return m
}

// ParseEnvelope parses raw in one scan. With an error it still returns the properties before the error and a trailing id or
// method, so that a request that is too large or too deeply nested can get a response.
func ParseEnvelope(raw []byte) (Message, error) {
	m, err := scanEnvelope(raw)
	if err != nil {
		last := parseTrailingProperties(raw)
		if m.ID == nil {
			m.ID = last.ID
		}
		m.Method = cmp.Or(m.Method, last.Method)
	}
	return m, err
}

// parseTrailingProperties parses the short properties at the end of raw. Some SDKs write the id last.
func parseTrailingProperties(raw []byte) Message {
	const maxSuffixBytes = 512
	for i := max(len(raw)-maxSuffixBytes, 0); i < len(raw); i++ {
		if raw[i] != ',' {
			continue
		}
		if m, err := scanEnvelope(append([]byte("{"), raw[i+1:]...)); err == nil {
			return m
		}
	}
	return Message{}
}

func scanEnvelope(raw []byte) (Message, error) {
	s := scannerPool.Get().(*envelopeScanner)
	defer s.returnToPool()
	s.input = *bytes.NewBuffer(raw)
	// The parser of each payload validates duplicate names and UTF-8.
	s.decoder.Reset(&s.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s.message = Message{Raw: raw}

	var kindErr error
	if s.decoder.PeekKind() != '{' {
		if err := s.decoder.SkipValue(); err != nil {
			return s.message, err
		}
		kindErr = ErrNotObject
	} else if err := s.readProperties((*envelopeScanner).readEnvelopeProperty); err != nil {
		return s.message, err
	}
	if _, err := s.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return s.message, errors.New("unexpected data after the message")
	}
	return s.message, kindErr
}

type envelopeScanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	message Message
}

var scannerPool = sync.Pool{New: func() any { return new(envelopeScanner) }}

func (s *envelopeScanner) returnToPool() {
	s.input, s.message = bytes.Buffer{}, Message{}
	s.decoder.Reset(&s.input)
	scannerPool.Put(s)
}

// readProperties reads an object, calling read with the decoder positioned before each property's value.
func (s *envelopeScanner) readProperties(read func(s *envelopeScanner, name []byte) error) error {
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	for s.decoder.PeekKind() != '}' {
		name, err := s.readValue()
		if err != nil {
			return err
		}
		s.message.propertyCount++
		if err := read(s, rawjson.UnquoteString(name)); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

func (s *envelopeScanner) readEnvelopeProperty(name []byte) error {
	if string(name) == "params" && s.decoder.PeekKind() == '{' {
		return s.readProperties((*envelopeScanner).readParamsProperty)
	}
	value, err := s.readValue()
	switch string(name) {
	case "jsonrpc":
		s.message.isVersion2 = string(value) == `"2.0"`
	case "id":
		s.message.ID = value
	case "method":
		s.message.Method = rawjson.DecodeString(value)
	case "result":
		s.message.Result = value
	case "error":
		s.message.Error = value
	}
	return err
}

func (s *envelopeScanner) readParamsProperty(name []byte) error {
	value, err := s.readValue()
	switch string(name) {
	case "name":
		s.message.Name = rawjson.DecodeString(value)
	case "_meta":
		s.message.Meta = value
	case "requestId":
		s.message.RequestID = value
	case "arguments":
		s.message.Arguments, s.message.argumentsEnd = value, int(s.decoder.InputOffset())
	}
	return err
}

func (s *envelopeScanner) readValue() ([]byte, error) {
	return rawjson.ReadValue(&s.decoder, s.message.Raw)
}
