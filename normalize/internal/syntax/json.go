package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxTokens exceeds the token count of a real spec of MaxBytes, and limits a tape to 240 MB.
const maxTokens = 30_000_000

var errTooManyTokens = errors.New("the file has more than the limit of 30 million values and keys")

// parseJSON checks the syntax and fills the tape in one pass.
func (s *Source) parseJSON(data []byte) error {
	s.Data, s.tape = unsafeString(data), make([]token, 0, min(estimateTokenCount(data), maxTokens))
	// The decoder reads a bytes.Buffer without copying.
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := s.readJSON(dec)
	if err == nil {
		rest := bytes.TrimSpace(data[dec.InputOffset():])
		if len(rest) == 0 {
			return nil
		}
		offset := len(bytes.TrimRight(data, " \t\r\n")) - len(rest)
		err = &jsontext.SyntacticError{ByteOffset: int64(offset), Err: errors.New("unexpected data after the end of the document")}
	}
	offset := dec.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, fmt.Errorf("invalid JSON: %w", syntax.Err)
		if hint := describeJSONSyntaxError(data[min(int(offset), len(data)):]); hint != "" {
			err = errors.New(hint)
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("invalid JSON: unexpected end of the document")
	}
	return &Error{File: s.Name, Line: findLineNumber(data, int(offset)), Err: err}
}

// estimateTokenCount returns an upper bound, so that the tape is allocated once. Each token but the first follows one of
// four characters.
func estimateTokenCount(data []byte) int {
	count := 1
	for _, separator := range []byte("{[:,") {
		count += bytes.Count(data, []byte{separator})
	}
	return count
}

func (s *Source) readJSON(dec *jsontext.Decoder) error {
	var open []int // token indexes of the unclosed containers
	for len(s.tape) < maxTokens {
		switch kind := dec.PeekKind(); kind {
		case '{', '[':
			if _, err := dec.ReadToken(); err != nil {
				return err
			}
			if open = append(open, len(s.tape)); len(open) > MaxDepth {
				return ErrTooDeep
			}
			s.tape = append(s.tape, token{offset: uint32(dec.InputOffset() - 1)})
		case '}', ']':
			if _, err := dec.ReadToken(); err != nil {
				return err
			}
			tokenIndex := open[len(open)-1]
			s.tape[tokenIndex] = newToken(toTokenKind(kind), int(s.tape[tokenIndex].offset), len(s.tape)-tokenIndex-1)
			if open = open[:len(open)-1]; len(open) == 0 {
				return nil
			}
		default:
			raw, err := dec.ReadValue()
			if err != nil {
				return err
			}
			s.tape = append(s.tape, newToken(toTokenKind(kind), int(dec.InputOffset())-len(raw), len(raw)))
			if kind == '"' && raw[1] == '$' && isRefKey(unsafeString(raw[1:len(raw)-1])) {
				s.Refs = append(s.Refs, uint32(len(s.tape)))
			}
		}
	}
	return errTooManyTokens
}

func toTokenKind(kind jsontext.Kind) tokenKind {
	switch kind {
	case '"':
		return tokenQuoted
	case '0':
		return tokenNumber
	case 't', 'f':
		return tokenBool
	case '}':
		return tokenObject
	case ']':
		return tokenArray
	default:
		return tokenNull
	}
}
