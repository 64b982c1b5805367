package fetch

import (
	"bytes"
	"io"
	"os"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// spoolBytes is how much of a stream of unknown size is buffered in memory before it is spooled to a file.
const spoolBytes = 32 << 20

// readAll reads to EOF, and fails if that exceeds the size limit. size is the expected length, or not positive if unknown.
// Indented JSON loses most of its indentation, which is added to UsedBytes here because the source's size excludes it.
func (r *Reader) readAll(from io.Reader, size int64) (data []byte, err error) {
	limit := syntax.MaxBytes - r.UsedBytes
	if size > limit {
		return nil, syntax.ErrTooLarge
	}
	limited := &io.LimitedReader{R: from, N: limit + 1}
	if from, err = unindentJSON(limited); err != nil {
		return nil, err
	}
	if size > 0 {
		data, err = readSized(from, size)
	} else {
		data, err = readStream(from)
	}
	if limited.N <= 0 {
		return nil, syntax.ErrTooLarge
	}
	if err == nil {
		readBytes := limit + 1 - limited.N
		r.UsedBytes += readBytes - int64(len(data))
	}
	return data, err
}

// readSized reads in one allocation.
func readSized(from io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(from)
	return buffer.Bytes(), err
}

// readStream spools a long stream to a temporary file, so that an unbounded or highly compressed one is rejected with
// little memory.
func readStream(from io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(from, spoolBytes))
	if err != nil || len(head) < spoolBytes {
		return head, err
	}
	from = io.MultiReader(bytes.NewReader(head), from)
	spool, err := os.CreateTemp("", "gateway-spec-")
	if err != nil {
		return io.ReadAll(from) // read-only file system
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, from)
	if err != nil {
		return nil, err
	}
	return readSized(io.NewSectionReader(spool, 0, size), size)
}
