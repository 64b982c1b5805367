package jsontape

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
)

var errTrailingData = errors.New("unexpected data after the value")

// ParseJSON appends text, which was inside layerCount quote layers, to the tape and parses its single value.
func (t *Tape) ParseJSON(text []byte, layerCount uint8) (*Value, error) {
	if len(text) > maxInputBytes {
		return nil, errInputSize
	}
	offset, base := len(t.source), len(t.pending)
	if offset == 0 && len(text) > maxPooledBytes {
		t.source = slices.Clip(text) // the first repair copies it
	} else {
		t.source = append(t.source, text...)
	}
	t.reader = *bytes.NewBuffer(t.source[offset:])
	t.decoder.Reset(&t.reader, jsontext.AllowDuplicateNames(true)) // see checkDuplicateNames
	defer func() { t.pending = t.pending[:base] }()

	s := tokenScanner{Tape: t, offset: offset, end: offset, layers: layerCount}
	s.findBackslash()
	if err := s.scanValues(0); err != nil {
		return nil, err
	}
	if !IsBlank(t.source[s.end:]) {
		return nil, errTrailingData
	}
	return t.AddValue(t.pending[base]), nil
}

// A tokenScanner records the offsets of the decoder's tokens in the tape source.
type tokenScanner struct {
	*Tape
	offset    int // of the decoder's input
	end       int // of the last token
	backslash int // offset of the next backslash after end
	layers    uint8
}

// tokenTypes maps the first byte of a token to its type, and punctuation to 0. ClassifyNumber refines NumberTypes.
var tokenTypes = [256]TypeSet{
	'"': StringType, '{': ObjectType, '[': ArrayType, 't': BooleanType, 'f': BooleanType, 'n': NullType,
	'-': NumberTypes, '0': NumberTypes, '1': NumberTypes, '2': NumberTypes, '3': NumberTypes, '4': NumberTypes,
	'5': NumberTypes, '6': NumberTypes, '7': NumberTypes, '8': NumberTypes, '9': NumberTypes,
}

// scanValues appends values to pending: one at depth 0, and otherwise all up to the closing bracket.
func (s *tokenScanner) scanValues(depth int) error {
	t := s.Tape
	for {
		if _, err := t.decoder.ReadToken(); err != nil {
			return err
		}
		start, end := s.end, s.offset+int(t.decoder.InputOffset())
		s.end = end
		kind := tokenTypes[t.source[start]]
		for ; kind == 0; kind = tokenTypes[t.source[start]] {
			if start++; start == end {
				return nil // a closing bracket
			}
		}
		if len(t.pending)+len(t.values) >= t.MaxValues && !s.Trusted {
			return newValueCountError(t.MaxValues)
		}
		t.pending = append(t.pending, Value{})
		v := &t.pending[len(t.pending)-1] // filled in place, which is faster than copying a literal
		v.Start, v.End, v.QuoteLayers, v.Kind = int32(start), int32(end), s.layers, kind
		switch {
		case kind == StringType:
			if s.backslash < end {
				v.first = escapedString
				s.findBackslash()
			}
		case kind == NumberTypes:
			var ok bool
			if v.Kind, ok = ClassifyNumber(t.source[start:end]); !ok && !s.Trusted {
				return ErrNumberSize
			}
		case kind&ContainerTypes != 0:
			if err := s.scanChildren(depth + 1); err != nil {
				return err
			}
		}
		if depth == 0 {
			return nil
		}
	}
}

// scanChildren completes the container that is last in pending.
func (s *tokenScanner) scanChildren(depth int) error {
	if depth > MaxNesting && !s.Trusted {
		return ErrNesting
	}
	base := len(s.pending)
	if err := s.scanValues(depth); err != nil {
		return err
	}
	v := &s.pending[base-1]
	if v.Kind == ObjectType && !s.Trusted {
		if err := s.checkDuplicateNames(s.pending[base:]); err != nil {
			return err
		}
	}
	v.End = int32(s.end)
	v.first, v.Count = s.commitPending(base)
	return nil
}

func (s *tokenScanner) findBackslash() {
	s.backslash = len(s.source)
	if i := bytes.IndexByte(s.source[s.end:], '\\'); i >= 0 {
		s.backslash = s.end + i
	}
}

// ClassifyNumber returns the type of a JSON number, and whether it is within the length limit.
func ClassifyNumber(json []byte) (kind TypeSet, ok bool) {
	kind = IntegerType
	for _, c := range json {
		if c > '9' {
			return FractionType, isWithinLengthLimit(json)
		}
		if c == '.' {
			kind = FractionType
		}
	}
	return kind, len(json) <= decimal.MaxLength
}

// isWithinLengthLimit is separate to keep the Decimal out of the stack frame of ClassifyNumber, a hot path.
func isWithinLengthLimit(json []byte) bool {
	return len(json) <= decimal.MaxLength && !decimal.ParseJSON(json).IsTooLong()
}
