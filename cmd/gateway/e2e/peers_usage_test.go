//go:build e2e && peers && linux

package e2e

import (
	"testing"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// clockTicksPerSecond is the unit of times in /proc/PID/stat.
const clockTicksPerSecond = 100

// readProcessCPU returns the user plus system time of a process, in seconds. It reads the process's CPU clock, because
// /proc/PID/stat is too coarse for a short measurement.
func readProcessCPU(t *testing.T, pid int) float64 {
	t.Helper()
	clockID := ^int32(pid)<<3 | 2 // the result of clock_getcpuclockid(3), which x/sys lacks
	var elapsed unix.Timespec
	if err := unix.ClockGettime(clockID, &elapsed); err != nil {
		t.Fatalf("reading the CPU clock of process %d: %v", pid, err)
	}
	return float64(elapsed.Nano()) / 1e9
}

// readProcessTreeCPU is [readProcessCPU] plus the time of the process's running and exited children.
func readProcessTreeCPU(t *testing.T, pid int) float64 {
	t.Helper()
	processes, err := procfs.AllProcs()
	if err != nil {
		t.Fatal(err)
	}
	seconds := readProcessCPU(t, pid)
	for _, process := range processes {
		switch stat, err := process.Stat(); {
		case err != nil: // the process has exited
		case stat.PID == pid:
			seconds += float64(stat.CUTime+stat.CSTime) / clockTicksPerSecond
		case stat.PPID == pid:
			seconds += readProcessCPU(t, stat.PID)
		}
	}
	return seconds
}

// readPeakMegabytes returns a process's peak resident size.
func readPeakMegabytes(t *testing.T, pid int) float64 {
	t.Helper()
	process, err := procfs.NewProc(pid)
	if err != nil {
		t.Fatal(err)
	}
	status, err := process.NewStatus()
	if err != nil {
		t.Fatal(err)
	}
	return float64(status.VmHWM) / (1 << 20)
}
