package sandbox

import (
	"bufio"
	"encoding/gob"
	"io"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox/engine"
)

// A child is started with childFlag and writes handshake to stdout. After that, stdin and stdout carry messages.
const (
	childFlag = "--run-as-sandbox-child"
	handshake = "gateway sandbox\n"
)

type messageKind uint8

// A job starts with kindJQ or kindScript and ends with kindResult or kindError.
const (
	kindJQ      messageKind = iota // to the child: Text is the expression, and data the input
	kindScript                     // to the child: Text is the code
	kindOutcome                    // to the child: data is the body of Outcome
	kindCall                       // to the parent
	kindLog                        // to the parent: Text is one line
	kindResult                     // to the parent: data is the output
	kindError                      // to the parent: Text is the error message
)

type message struct {
	Kind    messageKind
	Text    string
	Timeout time.Duration
	Call    *engine.Call
	Outcome *engine.Outcome
	// IsReusable is set on the last message of a job if the child can run another.
	IsReusable bool

	// data follows the encoded message, because gob would copy it.
	data      []byte
	DataBytes int
}

// A connection is one end of the pipes between parent and child. Only sendMessage is safe for concurrent use.
type connection struct {
	reader  *bufio.Reader
	decoder *gob.Decoder

	writeMutex sync.Mutex
	writer     *bufio.Writer
	encoder    *gob.Encoder
}

func newConnection(input io.Reader, output io.Writer) *connection {
	reader, writer := bufio.NewReader(input), bufio.NewWriter(output)
	return &connection{reader: reader, decoder: gob.NewDecoder(reader), writer: writer, encoder: gob.NewEncoder(writer)}
}

func (c *connection) sendMessage(m message) error {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	m.DataBytes = len(m.data)
	if err := c.encoder.Encode(&m); err != nil {
		return err
	}
	_, _ = c.writer.Write(m.data) // Flush returns the error
	return c.writer.Flush()
}

func (c *connection) receiveMessage() (m message, err error) {
	if err = c.decoder.Decode(&m); err == nil && m.DataBytes > 0 {
		m.data = make([]byte, m.DataBytes)
		_, err = io.ReadFull(c.reader, m.data)
	}
	return m, err
}
