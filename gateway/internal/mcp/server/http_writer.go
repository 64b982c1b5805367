package server

import (
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// streamWriteTimeout is how long a client may block the write of one chunk to an event stream in any case.
	streamWriteTimeout = 30 * time.Second
	// heartbeatInterval keeps intermediaries from closing an idle stream.
	heartbeatInterval = 25 * time.Second
)

// responseWriter writes one JSON response or a stream of server-sent events, and disconnects a client that stops
// reading. It is safe for concurrent use. closeStream must be called before the HTTP handler returns.
//
// Write errors are ignored: they cancel the request's context.
type responseWriter struct {
	response http.ResponseWriter
	// stallTimeout is shared by the writers of one front end. It may be nil unless disconnectIfStalled is called.
	stallTimeout *stallTimeout

	writeMu   sync.Mutex
	heartbeat *time.Timer // nil until the response is an event stream
	closed    bool

	stallMu       sync.Mutex
	stallDeadline time.Time // zero unless a write is in progress
}

// writeResponse writes a JSON body with status, or an event if the stream is already open.
func (w *responseWriter) writeResponse(status int, body []byte) {
	w.writeMu.Lock()
	if w.heartbeat != nil {
		w.writeMu.Unlock()
		w.writeMessage(body)
		return
	}
	defer w.writeMu.Unlock()
	w.closed = true
	header := w.response.Header()
	header["Content-Type"], header["Content-Length"] = []string{"application/json"}, []string{strconv.Itoa(len(body))}
	w.response.WriteHeader(status)
	w.writeChunks(body)
	w.setStallDeadline(time.Time{})
}

func (w *responseWriter) openStream() { w.writeEvent("", nil, "") }

func (w *responseWriter) writeHeartbeat() { w.writeEvent(":\n\n", nil, "") }

func (w *responseWriter) writeMessage(message []byte) {
	w.writeEvent("event: message\ndata: ", message, "\n\n")
}

func (w *responseWriter) writeEvent(prefix string, data []byte, suffix string) {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	if w.closed {
		return
	}
	if w.heartbeat == nil {
		w.response.Header().Set("Content-Type", "text/event-stream")
		w.response.Header().Set("Cache-Control", "no-cache")
		w.response.Header().Set("X-Accel-Buffering", "no")
		w.heartbeat = time.AfterFunc(heartbeatInterval, w.writeHeartbeat)
	}
	w.heartbeat.Reset(heartbeatInterval)
	w.writeChunks([]byte(prefix))
	w.writeChunks(data)
	w.writeChunks([]byte(suffix))
	_ = http.NewResponseController(w.response).Flush()
	w.setStallDeadline(time.Time{})
	w.setDeadline(time.Time{})
}

// writeChunks restarts the timeouts for each chunk. The caller has locked writeMu.
func (w *responseWriter) writeChunks(data []byte) {
	for len(data) > 0 {
		start := time.Now()
		timeout := w.stallTimeout.getDuration(start)
		chunk := data[:min(len(data), getChunkSize(timeout))]
		data = data[len(chunk):]
		w.setStallDeadline(start.Add(timeout))
		if w.heartbeat != nil {
			w.setDeadline(start.Add(streamWriteTimeout))
		}
		if _, err := w.response.Write(chunk); err != nil {
			return
		}
	}
}

// closeStream waits for a write in progress and discards later events.
func (w *responseWriter) closeStream() {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	if w.closed = true; w.heartbeat != nil {
		w.heartbeat.Stop()
	}
}

// disconnectIfStalled fails the write in progress if it has exceeded the stall timeout.
func (w *responseWriter) disconnectIfStalled() {
	w.stallMu.Lock()
	defer w.stallMu.Unlock()
	if now := time.Now(); !w.stallDeadline.IsZero() && !now.Before(w.stallDeadline) {
		w.stallTimeout.recordDisconnection(now)
		w.setDeadline(w.stallDeadline)
		w.stallDeadline = time.Time{}
	}
}

func (w *responseWriter) setStallDeadline(deadline time.Time) {
	w.stallMu.Lock()
	defer w.stallMu.Unlock()
	w.stallDeadline = deadline
}

func (w *responseWriter) setDeadline(deadline time.Time) {
	_ = http.NewResponseController(w.response).SetWriteDeadline(deadline) // without deadline support the client stays connected
}
