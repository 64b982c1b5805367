package httpserver

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// maxUnsentBytes excludes the bytes in flight, which the congestion window still determines.
const maxUnsentBytes = 128 << 10

// limitUnsentBytes makes the duration of a write reflect the client's read rate. By default a blocked write resumes only
// when a third of a send buffer of up to 4 MB has drained, so a client that reads 1 MB/s appears stalled for over a second.
// Accepted connections inherit the option from the listener.
func limitUnsentBytes(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsentBytes) // gVisor lacks the option
	})
}
