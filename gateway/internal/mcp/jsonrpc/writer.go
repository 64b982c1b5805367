package jsonrpc

import (
	"bufio"
	"io"
	"sync"
	"sync/atomic"
)

// Writer writes newline-delimited messages. It is safe for concurrent use.
type Writer struct {
	waiterCount atomic.Int32
	mu          sync.Mutex
	out         *bufio.Writer
}

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{out: bufio.NewWriterSize(w, 64<<10)}
}

// WriteLine writes message and a line feed, and does not retain message. Concurrent lines share one system call. After a write
// has failed, every later call returns that error.
func (w *Writer) WriteLine(message []byte) error {
	w.waiterCount.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.out.Write(message) // bufio keeps the error for the next call
	err := w.out.WriteByte('\n')
	if w.waiterCount.Add(-1) > 0 {
		return err
	}
	return w.out.Flush()
}
