package jsonrpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// ErrTooLarge reports a message above MaxMessageBytes.
var ErrTooLarge = errors.New("the message is larger than the limit of 32 MB")

// readBufferBytes exceeds the size of most messages, so that they are copied only once.
const readBufferBytes = 256 << 10

// Reader reads newline-delimited messages.
type Reader struct {
	lines *bufio.Reader
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader {
	return &Reader{lines: bufio.NewReaderSize(r, readBufferBytes)}
}

// ReadLine returns the next non-blank line without its line feed, or io.EOF. The caller owns the slice. For a line above
// MaxMessageBytes it returns ErrTooLarge with a prefix and suffix, in which ParseEnvelope finds the id, and can be called
// again.
func (r *Reader) ReadLine() ([]byte, error) {
	for {
		line, err := r.readRawLine()
		if errors.Is(err, ErrTooLarge) {
			return line, err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *Reader) readRawLine() ([]byte, error) {
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := r.lines.ReadSlice('\n')
		chunk = bytes.TrimSuffix(chunk, []byte("\n"))
		size += len(chunk)
		switch more := errors.Is(err, bufio.ErrBufferFull); {
		case more && size > MaxMessageBytes:
			chunks = [][]byte{chunks[0], bytes.Clone(chunk)}
		case more:
			chunks = append(chunks, bytes.Clone(chunk))
		case size > MaxMessageBytes:
			const gap = "\x00" // invalid anywhere in JSON, so prefix and suffix never parse as one value
			return slices.Concat(chunks[0], []byte(gap), chunks[len(chunks)-1], chunk), ErrTooLarge
		case chunks == nil:
			return bytes.Clone(chunk), err
		default:
			return slices.Concat(append(chunks, chunk)...), err
		}
	}
}

// ReadMessages passes each line of r to deliver until EOF. A line above MaxMessageBytes is replaced by an error
// response, which goes to reject for a request and to deliver for a response.
func ReadMessages(r io.Reader, deliver, reject func(Message)) error {
	lines := NewReader(r)
	for {
		line, err := lines.ReadLine()
		switch {
		case err == nil:
			deliver(ParseOrOpaque(line))
		case errors.Is(err, ErrTooLarge):
			m, _ := ParseEnvelope(line) // line is only a prefix and a suffix
			rejection := WithID(NewReadErrorMessage(err), m.ID)
			if m.Method == "" {
				deliver(rejection)
			} else if m.IsRequest() {
				reject(rejection)
			}
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}
