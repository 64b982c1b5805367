package serialize

import (
	"bytes"
	"errors"
	"net/url"
	"slices"
	"strings"
)

var (
	errMissingPath = errors.New("is required: it is part of the path")
	errEmptyPath   = errors.New("is part of the path and cannot be empty: the request would address another resource")
	errDotSegment  = errors.New(`is part of the path and cannot have "." or ".." as a segment: the request would address another resource`)
)

// A ValueSpan is the byte range of an argument's value in an escaped path.
type ValueSpan struct {
	ArgumentName string
	Start, End   int
}

func (rb *requestBuilder) writePath() error {
	path := rb.scratch[:0]
	spans := rb.inlineSpans[:0]
	for i, step := range rb.steps {
		if step.encoderIndex == noEncoder {
			path = append(path, step.literal...)
			continue
		}
		e, start := &rb.encoders[step.encoderIndex], len(path)
		if rb.effect.IsRead() && rb.isLastSegment(i) && e.isEmptySegment(rb.values[step.encoderIndex]) {
			spans = append(spans, ValueSpan{e.Name, start, start})
			break
		}
		var err error
		if path, err = e.appendPathValue(path, rb.values[step.encoderIndex]); err != nil {
			return NewArgumentError(e.Name, err)
		}
		spans = append(spans, ValueSpan{e.Name, start, len(path)})
	}
	// Individually valid values can form a dot segment with adjacent text.
	if len(spans) > 0 && !rb.hasLiteralDotSegment && hasDotSegment(path) {
		return NewArgumentError(spans[len(spans)-1].ArgumentName, errDotSegment)
	}
	rb.request.Path = string(path)
	return rb.CheckPath(path, spans)
}

// isLastSegment reports whether the step at index is a whole segment, followed by at most a slash.
func (t *Template) isLastSegment(index int) bool {
	rest := t.steps[index+1:]
	return index > 0 && strings.HasSuffix(t.steps[index-1].literal, "/") && (len(rest) == 0 || len(rest) == 1 && rest[0].literal == "/")
}

// isEmptySegment reports whether raw is "", or "/" for a value that may span segments. In a single segment "/" is a valid name,
// such as RabbitMQ's default virtual host.
func (e *argumentEncoder) isEmptySegment(raw []byte) bool {
	v := Value{raw: bytes.TrimSpace(raw)}
	return v.isString() && (len(v.GetText()) == 0 || e.style.unescaped != escapeAll && string(v.GetText()) == "/")
}

func (e *argumentEncoder) appendPathValue(dst, raw []byte) ([]byte, error) {
	if raw == nil {
		return dst, errMissingPath
	}
	v, err := e.parseArgument(raw)
	switch {
	case err != nil:
		return dst, err
	case v.IsNull():
		return dst, errMissingPath
	case v.isEmpty() || !slices.ContainsFunc(v.listItems(), func(item Value) bool { return len(item.GetText()) > 0 }):
		return dst, errEmptyPath
	}
	start := len(dst)
	dst = e.style.appendUnnamed(dst, e.WireName, v)
	// A multi-segment value often repeats the preceding slash of the template.
	if start > 0 && dst[start-1] == '/' {
		dst = append(dst[:start], bytes.TrimLeft(dst[start:], "/")...)
	}
	if len(dst) == start {
		return dst, errEmptyPath
	}
	if hasDotSegment(dst[start:]) {
		return dst, errDotSegment
	}
	return dst, nil
}

// hasDotSegment interprets an escaped path as the most permissive server would: decoded, with backslashes as separators, and
// without matrix parameters.
func hasDotSegment(escaped []byte) bool {
	if bytes.IndexByte(escaped, '.') < 0 && bytes.IndexByte(escaped, '%') < 0 {
		return false
	}
	path, _ := url.PathUnescape(string(escaped)) // appendEscaped produces only valid escapes
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment, _, _ = strings.Cut(segment, ";"); segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
