package fetch

import (
	"bytes"
	"io"
)

// unindentJSON returns a reader of the content of from. If that is indented JSON, the reader reduces each line's
// indentation to one character, because a parsed source retains its bytes and indentation is about half of them.
// Values and line numbers do not change: no JSON string contains a line feed, and YAML flow style, which may start
// alike, ignores the depth of indentation.
func unindentJSON(from io.Reader) (io.Reader, error) {
	const prefixBytes = 32
	prefix, err := io.ReadAll(io.LimitReader(from, prefixBytes))
	from = io.MultiReader(bytes.NewReader(prefix), from)
	firstLine, rest, _ := bytes.Cut(prefix, []byte("\n"))
	if string(bytes.TrimSpace(firstLine)) != "{" || !bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return from, err
	}
	return &unindentReader{from: from}, err
}

type unindentReader struct {
	from io.Reader
	// isLineStart is set after a line feed, and isIndented after the first space or tab that follows it.
	isLineStart, isIndented bool
}

func (u *unindentReader) Read(buffer []byte) (int, error) {
	const maxReadBytes = 64 << 10 // pages of buffer that are never written do not become resident
	readBytes, err := u.from.Read(buffer[:min(len(buffer), maxReadBytes)])
	keptBytes := 0
	for line := range bytes.Lines(buffer[:readBytes]) {
		if u.isLineStart {
			line = u.trimIndentation(line)
		}
		if bytes.HasSuffix(line, []byte("\n")) {
			u.isLineStart, u.isIndented = true, false
		}
		keptBytes += copy(buffer[keptBytes:], line)
	}
	return keptBytes, err
}

// trimIndentation accepts a part of a line, whose indentation may continue in the next part.
func (u *unindentReader) trimIndentation(line []byte) []byte {
	width := 0
	for width < len(line) && (line[width] == ' ' || line[width] == '\t') {
		width++
	}
	u.isLineStart = width == len(line)
	if width > 0 && !u.isIndented {
		u.isIndented = true
		width--
	}
	return line[width:]
}
