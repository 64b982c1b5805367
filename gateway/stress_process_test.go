package gateway_test

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/prometheus/procfs"
)

// hasProcessTable reports whether /proc exists. Without it, the functions in this file see no processes and no files.
const hasProcessTable = runtime.GOOS == "linux"

// readProcessStatus returns zeros if the process does not exist.
func readProcessStatus(pid int) (parentPID, residentBytes int) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, 0
	}
	stat, _ := process.Stat()
	return stat.PPID, stat.ResidentMemory()
}

func isChildProcess(pid int) bool {
	parentPID, _ := readProcessStatus(pid)
	return parentPID == os.Getpid()
}

// listChildProcesses returns the IDs of this process's children, including those that have not been waited for.
func listChildProcesses() (pids []int) {
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		if isChildProcess(process.PID) {
			pids = append(pids, process.PID)
		}
	}
	return pids
}

// killChildProcesses checks each parent again after it has a handle of the process, since an ID can be reused.
func killChildProcesses() (killCount int) {
	for _, pid := range listChildProcesses() {
		if process, err := os.FindProcess(pid); err == nil {
			if isChildProcess(pid) && process.Kill() == nil {
				killCount++
			}
			_ = process.Release()
		}
	}
	return killCount
}

// measurePeakMemory samples the resident bytes of this process and its children until ctx is done.
func measurePeakMemory(ctx context.Context) (peakBytes int) {
	for ticks := time.Tick(250 * time.Millisecond); ctx.Err() == nil; <-ticks {
		totalBytes := 0
		for _, pid := range append(listChildProcesses(), os.Getpid()) {
			_, residentBytes := readProcessStatus(pid)
			totalBytes += residentBytes
		}
		peakBytes = max(peakBytes, totalBytes)
	}
	return peakBytes
}

// resourceUse contains what must return to its baseline after a gateway has served calls.
type resourceUse struct{ goroutineCount, openFileCount, heapKB int }

func measureResourceUse() resourceUse {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	openFiles, _ := os.ReadDir("/proc/self/fd")
	return resourceUse{runtime.NumGoroutine(), len(openFiles), int(stats.HeapAlloc >> 10)}
}
