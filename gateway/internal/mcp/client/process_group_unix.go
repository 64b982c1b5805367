//go:build unix

package client

import (
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// processGroup contains the server and its descendants. Launchers such as npx and uvx run the actual server as a descendant.
type processGroup struct {
	leader *os.Process

	mu       sync.Mutex
	closed   bool
	watchdog *exec.Cmd
}

// watchdogScript waits for EOF on stdin, which occurs however this process exits, and then kills the process group $0.
const watchdogScript = `read -r _; kill -s KILL -- "-$0"`

func startProcessGroup(cmd *exec.Cmd) (*processGroup, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	setParentDeathSignal(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &processGroup{leader: cmd.Process, watchdog: startWatchdog(cmd.Process.Pid)}, nil
}

// startWatchdog returns nil on a system without /bin/sh, such as a minimal container, whose runtime kills its processes.
func startWatchdog(group int) *exec.Cmd {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, strconv.Itoa(group))
	// In its own process group it survives a signal to the proxy's group.
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	watchdog.Env = []string{}
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return nil
	}
	return watchdog
}

// forwardSignal sends terminal signals to the whole group, as a terminal does, and other signals only to the server.
func (g *processGroup) forwardSignal(s os.Signal) {
	if number, ok := s.(syscall.Signal); ok && (number == syscall.SIGINT || number == syscall.SIGQUIT || number == syscall.SIGHUP) {
		g.signalGroup(number)
		return
	}
	_ = g.leader.Signal(s) // it may have exited
}

func (g *processGroup) terminateAll() { g.signalGroup(syscall.SIGTERM) }

func (g *processGroup) signalGroup(s syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// After killAll the group id may have been reused.
	if !g.closed {
		_ = syscall.Kill(-g.leader.Pid, s) // the group may be empty
	}
}

// killAll kills the remaining processes and the watchdog.
func (g *processGroup) killAll() {
	g.signalGroup(syscall.SIGKILL)
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed && g.watchdog != nil {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
	g.closed = true
}
