package client

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const eventStreamType = "text/event-stream"

// streamCursor is the state needed to resume an event stream.
type streamCursor struct {
	lastID string
	retry  time.Duration // 0 until the server sends a retry field
}

// readEvents passes the data of each message event to deliver, until that returns false or a read fails. A truncated event is
// dropped and does not advance the cursor.
//
// The available SSE libraries do not expose the retry field, and rescan a large event on every read.
func (c *streamCursor) readEvents(r io.Reader, deliver func(data []byte) bool) error {
	lines := bufio.NewReader(r)
	var data []byte
	id, isMessage := c.lastID, true
	for {
		line, err := readEventLine(lines, jsonrpc.MaxMessageBytes+len("data: \r\n")-len(data))
		if err != nil {
			return err
		}
		if len(line) == 0 {
			c.lastID = id
			if isMessage && len(bytes.TrimSpace(data)) > 0 && !deliver(data) {
				return nil
			}
			data, isMessage = nil, true
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data != nil {
				value = append(append(data, '\n'), value...)
			}
			data = value
		case "event":
			isMessage = len(value) == 0 || string(value) == "message"
		case "id":
			id = string(value)
		case "retry":
			c.retry, _ = time.ParseDuration(string(value) + "ms")
		}
	}
}

// readEventLine returns a newly allocated line without its terminator, or ErrTooLarge above limit bytes.
func readEventLine(lines *bufio.Reader, limit int) ([]byte, error) {
	var line bytes.Buffer
	for {
		chunk, err := lines.ReadSlice('\n')
		line.Write(chunk)
		switch {
		case line.Len() > limit:
			return nil, jsonrpc.ErrTooLarge
		case err == nil:
			return bytes.TrimRight(line.Bytes(), "\r\n"), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}
