package httpserver

import (
	"errors"
	"math"
	"net"

	"golang.org/x/sys/unix"
)

// blockNewHandshakes keeps new connections out of the accept queue of listener, and reports whether it succeeded. Closing a
// listener resets the connections in that queue, whose clients have already sent their requests. This lets the queue empty
// first: a late client gets ECONNREFUSED and can safely retry on another server.
//
// Without privileges, recent kernels reject the filter, and those before 5.7 the binding.
func blockNewHandshakes(listener net.Listener) bool {
	return attachSYNFilter(listener) || bindToAbsentInterface(listener)
}

// bindToAbsentInterface makes the kernel reject SYN packets for listener. Handshakes in progress still complete.
func bindToAbsentInterface(listener net.Listener) bool {
	return controlSocket(listener, func(fd uintptr) bool {
		return unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX, math.MaxInt32) == nil
	})
}

// attachSYNFilter makes listener drop SYN packets. Their retransmission reaches the closed port.
func attachSYNFilter(listener net.Listener) bool {
	const flagsOffset, flagSYN, drop, keep = 13, 0x02, 0, 0xffffffff
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: flagSYN, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: drop},
		{Code: unix.BPF_RET | unix.BPF_K, K: keep},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	return controlSocket(listener, func(fd uintptr) bool {
		return unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &program) == nil
	})
}

// hasQueuedConnections reports whether the accept queue of listener is not empty.
func hasQueuedConnections(listener net.Listener) bool {
	return controlSocket(listener, func(fd uintptr) bool {
		readyCount, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return readyCount > 0 || errors.Is(err, unix.EINTR)
	})
}

// controlSocket returns the result of operation on the socket of listener, or false if that is not an open TCP listener.
func controlSocket(listener net.Listener, operation func(fd uintptr) bool) (result bool) {
	tcp, ok := listener.(*net.TCPListener)
	if !ok {
		return false
	}
	socket, err := tcp.SyscallConn()
	return err == nil && socket.Control(func(fd uintptr) { result = operation(fd) }) == nil && result
}
