package httpserver

import (
	"context"
	"net"
	"time"
)

// ListenTCP listens on address without Multipath TCP, Go's default, whose sockets do not support attachSYNFilter.
func ListenTCP(ctx context.Context, address string) (net.Listener, error) {
	config := net.ListenConfig{Control: limitUnsentBytes}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", address)
}

// writeDeadlineListener applies writeTimeout to each write, so that a client that stops reading cannot block a
// handler indefinitely.
type writeDeadlineListener struct{ net.Listener }

func (l writeDeadlineListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return writeDeadlineConn{tcp}, nil
	}
	return conn, err
}

type writeDeadlineConn struct{ *net.TCPConn }

func (c writeDeadlineConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}
