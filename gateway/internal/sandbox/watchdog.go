package sandbox

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// The exit codes of a child that exceeded a limit.
const (
	exitCodeTimeout     = 70
	exitCodeOutOfMemory = 71
)

const pollInterval = 5 * time.Millisecond

// childGCPercent scales the runtime's minimum heap of 4 MB to 64 MB, so that a job with a few MB of input finishes
// without a collection and stays below maxReusableBytes. The soft memory limit bounds a larger heap.
const childGCPercent = 1600

// A watchdog exits the child when a job exceeds its memory limit or timeout. It does not use a context, because a
// built-in can run for a long time without checking one, and the child must exit even if its parent has exited.
type watchdog struct {
	limitAddressSpace func(memory int64) int64
	timer             *time.Timer

	mutex       sync.Mutex
	isPolling   bool
	memoryLimit int64
	deadline    time.Time // zero without a timeout
}

func newWatchdog() *watchdog {
	debug.SetGCPercent(childGCPercent)
	w := &watchdog{limitAddressSpace: newAddressSpaceLimiter()}
	w.timer = time.AfterFunc(pollInterval, w.checkLimits)
	return w
}

// startPolling enforces memoryLimit. The soft memory limit is lower, so garbage is collected before it causes an exit.
func (w *watchdog) startPolling(memoryLimit int64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if memoryLimit/megabyte != w.memoryLimit/megabyte {
		debug.SetMemoryLimit(w.limitAddressSpace(memoryLimit) / 4 * 3)
	}
	w.isPolling, w.memoryLimit, w.deadline = true, memoryLimit, time.Time{}
	w.timer.Reset(pollInterval)
}

func (w *watchdog) setTimeout(timeout time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.deadline = time.Now().Add(timeout)
}

func (w *watchdog) stopPolling() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.isPolling = false
	w.timer.Stop()
}

func (w *watchdog) checkLimits() {
	w.mutex.Lock()
	switch {
	case !w.isPolling:
	case readMemoryUse() > w.memoryLimit:
		os.Exit(exitCodeOutOfMemory)
	case !w.deadline.IsZero() && time.Now().After(w.deadline):
		os.Exit(exitCodeTimeout)
	default:
		w.timer.Reset(pollInterval)
	}
	w.mutex.Unlock()
}

// prepareReuse reports whether the child is small enough to run another job. After a large job it collects garbage,
// which is cheap while nothing is reachable and lets the next job use pages that are already mapped.
func prepareReuse() bool {
	if readMemoryUse() > maxReusableBytes {
		return false
	}
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(samples); samples[0].Value.Uint64() > maxReusableBytes/4 {
		runtime.GC()
	}
	return true
}

// readMemoryUse returns the bytes that the Go runtime has mapped and not released.
func readMemoryUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
