package transport

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/http2"
)

const (
	maxIdleConnections = 256 // the gateway's limit on in-flight calls
	connectTimeout     = 10 * time.Second
	maxHeaderBytes     = 1 << 20
	// With these sizes, a 120 KB request takes one write system call and a 32 KB response one read.
	writeBufferBytes = 128 << 10
	readBufferBytes  = 36 << 10

	// A request fails if it races with the server's closing of an idle connection. A read is retried, but a write cannot
	// be, so its idle timeout is below that of common servers: 2 s for gunicorn, 5 s for uvicorn and Node.
	readIdleTimeout  = 90 * time.Second
	writeIdleTimeout = time.Second
)

// A Transport is an [http.RoundTripper] with one pool of connections for reads and one for writes.
type Transport struct{ reads, writes *http.Transport }

// New returns a Transport. Either argument may be nil.
func New(config *tls.Config, proxy func(*http.Request) (*url.URL, error)) *Transport {
	newPool := func(idleTimeout time.Duration) *http.Transport {
		t := &http.Transport{
			Proxy:                  proxy,
			DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:        config.Clone(),
			TLSHandshakeTimeout:    connectTimeout,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
			WriteBufferSize:        writeBufferBytes,
			ReadBufferSize:         readBufferBytes,
		}
		// The HTTP/2 client of Go 1.26 resends any request after a PROTOCOL_ERROR, even a write; x/net's does not.
		_ = http2.ConfigureTransport(t) //nolint:staticcheck // it fails only when called twice
		return t
	}
	return &Transport{reads: newPool(readIdleTimeout), writes: newPool(writeIdleTimeout)}
}

// RoundTrip sends one request.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// A GET with side effects is sent with a body, which stops net/http from replaying it.
	if req.Method == http.MethodGet && req.Body == nil || req.Method == http.MethodHead {
		return t.reads.RoundTrip(req)
	}
	return t.writes.RoundTrip(req)
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() {
	t.reads.CloseIdleConnections()
	t.writes.CloseIdleConnections()
}
