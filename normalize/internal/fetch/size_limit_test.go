package fetch

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// newLimitedReader returns a Reader that is remainingBytes below the size limit.
func newLimitedReader(remainingBytes int) *Reader {
	r := NewReader(nil, nil, nil)
	r.UsedBytes = syntax.MaxBytes - int64(remainingBytes)
	return r
}

func TestStreamsOfUnknownSize(t *testing.T) {
	directory := t.TempDir()
	t.Setenv("TMPDIR", directory)
	data := bytes.Repeat([]byte("0123456789"), spoolBytes/10+10)
	for _, size := range []int{0, 100, len(data)} {
		if actual, err := newLimitedReader(size).readAll(bytes.NewReader(data[:size]), -1); err != nil || !bytes.Equal(actual, data[:size]) {
			t.Errorf("%d bytes at the limit: actual %d, %v", size, len(actual), err)
		}
	}
	for _, size := range []int{1, 100, len(data)} {
		if _, err := newLimitedReader(size-1).readAll(bytes.NewReader(data[:size]), -1); !errors.Is(err, syntax.ErrTooLarge) {
			t.Errorf("%d bytes past the limit: actual %v", size, err)
		}
	}
	if left, _ := os.ReadDir(directory); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}
