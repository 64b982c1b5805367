package httpserver

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"syscall"
	"testing"
	"time"
)

func TestListenerStaysOpenUntilItsQueueIsAccepted(t *testing.T) {
	requireHandshakeBlocking(t)
	listener := listenOnLoopback(t)
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		(&Server{config: Config{Logger: slog.New(slog.DiscardHandler)}}).stopAccepting(listener)
	}()
	select {
	case <-stopped:
		t.Fatal("the listener was closed with a connection in its accept queue")
	case <-time.After(2 * acceptGracePeriod):
	}
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	<-stopped
	if hasQueuedConnections(listener) {
		t.Error("a closed listener has queued connections")
	}
}

func TestAbsentInterfaceRejectsOnlyNewConnections(t *testing.T) {
	listener := listenOnLoopback(t)
	queued, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer queued.Close()
	if !bindToAbsentInterface(listener) {
		t.Skip("this system lacks SO_BINDTOIFINDEX")
	}
	if _, err := net.Dial("tcp", listener.Addr().String()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a new connection got error %v, expected ECONNREFUSED", err)
	}
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(accepted, "response")
	accepted.Close()
	if received, err := io.ReadAll(queued); string(received) != "response" {
		t.Errorf("the queued connection received %q, error %v", received, err)
	}
}
