package httpserver

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"
)

func TestWriteBlocksSoonAfterTheClientStopsReading(t *testing.T) {
	listener, err := ListenTCP(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if err := client.(*net.TCPConn).SetReadBuffer(64 << 10); err != nil {
		t.Fatal(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	data := make([]byte, 8<<20)
	if err := conn.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)); err != nil {
		t.Fatal(err)
	}
	const maxBufferedBytes = 1 << 20
	if writtenBytes, err := conn.Write(data); !errors.Is(err, os.ErrDeadlineExceeded) || writtenBytes > maxBufferedBytes {
		t.Errorf("wrote %d bytes with error %v, expected a timeout after at most %d", writtenBytes, err, maxBufferedBytes)
	}
}
