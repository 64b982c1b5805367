package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// softMemoryLimit makes the GC run often enough that many concurrent large calls fit in 1.5 GB. With less available
	// memory the limit is half of that memory, but at least minMemoryLimit.
	softMemoryLimit = 600 << 20
	minMemoryLimit  = 64 << 20
	// A small heap may grow by what is allocated in collectionInterval, within these bounds. The minimum is Go's
	// default, which is a collection every few calls when payloads are large.
	minHeapGrowth      = 4 << 20
	maxHeapGrowth      = 32 << 20
	collectionInterval = 200 * time.Millisecond
	// startupDuration is how long the default GOGC applies, so that startup garbage does not raise peak memory.
	startupDuration = time.Second

	unlimited = math.MaxUint64
)

// tuneGC configures the garbage collector for a server, unless GOMEMLIMIT or GOGC is set.
func tuneGC() {
	if os.Getenv("GOMEMLIMIT") != "" || os.Getenv("GOGC") != "" {
		return
	}
	limit := max(minMemoryLimit, min(softMemoryLimit, getAvailableMemory()/2))
	debug.SetMemoryLimit(int64(limit))
	time.AfterFunc(startupDuration, (&gcTuner{memoryLimit: limit}).adjustGC)
}

// gcTuner is the state between collections.
type gcTuner struct {
	memoryLimit    uint64
	allocatedBytes uint64 // since the start of the process
	sampleTime     time.Time
}

// adjustGC sets GOGC from the live heap size and the allocation rate, now and after each collection. It raises the limit
// for a larger live heap, such as a huge spec's, to avoid continuous collection.
func (t *gcTuner) adjustGC() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	liveBytes, allocatedBytes := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	bytesPerSecond := float64(allocatedBytes-t.allocatedBytes) / max(time.Since(t.sampleTime), time.Millisecond).Seconds()
	t.allocatedBytes, t.sampleTime = allocatedBytes, time.Now()
	debug.SetGCPercent(computeGCPercent(liveBytes, bytesPerSecond))
	debug.SetMemoryLimit(int64(max(t.memoryLimit, liveBytes+liveBytes/3)))
	runtime.AddCleanup(new([64]byte), (*gcTuner).adjustGC, t)
}

// computeGCPercent returns a GOGC that lets the heap grow by at least liveBytes.
func computeGCPercent(liveBytes uint64, bytesPerSecond float64) int {
	growth := uint64(min(bytesPerSecond*collectionInterval.Seconds(), maxHeapGrowth))
	return int(max(100, 100*growth/max(liveBytes, minHeapGrowth))) // the runtime also scales its minimum heap size by GOGC
}
