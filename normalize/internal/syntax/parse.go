package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on size and nesting depth.
const (
	MaxBytes = 256 << 20 // for all files of a spec together
	MaxDepth = 512
)

// The errors for a document that is empty or exceeds a limit.
var (
	ErrTooLarge = errors.New("the spec is larger than the limit of 256 MB")
	ErrTooDeep  = fmt.Errorf("nesting is deeper than the limit of %d levels", MaxDepth)
	errEmpty    = errors.New("the document is empty")
)

// unsafeString converts data to a string without copying. data must never be modified afterwards.
func unsafeString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// ParseBytes fills the tape from data, and takes ownership of data.
func (s *Source) ParseBytes(data []byte) error {
	if utf8.Valid(data) {
		return s.parseUTF8(bytes.TrimPrefix(data, []byte("\uFEFF")))
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return &Error{File: s.Name, Err: err}
	}
	if err = s.parseUTF8(decoded); err == nil && bytes.Contains(decoded, []byte(replacementCharacter)) {
		err = s.checkReplacementCharacters(decoded)
	}
	return err
}

// parseUTF8 detects JSON or YAML from the content and parses it.
func (s *Source) parseUTF8(data []byte) error {
	if s.SizeBytes = len(data); s.SizeBytes >= MaxBytes { // transcoding and replacement characters can increase the size
		return &Error{File: s.Name, Err: ErrTooLarge}
	}
	opening := bytes.TrimSpace(data)
	if err := checkContentType(opening); err != nil {
		return &Error{File: s.Name, Err: err}
	}
	rest, isObject := bytes.CutPrefix(opening, []byte("{"))
	if hasCommentPrefix(opening) {
		return s.parseJSON(data)
	} else if !isObject {
		return s.parseYAML(data)
	}
	// YAML flow style also starts with a brace. YAML accepts much malformed JSON, so it is tried only if the first key is
	// unquoted or the file extension is a YAML one.
	err, ext := s.parseJSON(data), path.Ext(s.Name)
	rest = bytes.TrimSpace(rest)
	opensAsJSON := bytes.HasPrefix(rest, []byte(`"`)) || bytes.HasPrefix(rest, []byte("/"))
	if err == nil || errors.Is(err, errTooManyTokens) || opensAsJSON && ext != ".yaml" && ext != ".yml" {
		return err
	}
	if yamlErr := s.parseYAML(data); yamlErr == nil || ext != ".json" {
		return yamlErr
	}
	return err
}

func findLineNumber(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}
