package membudget

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

const referenceMemoryLimit = 600 << 20

// scaleToMemoryLimit reduces amount in proportion if GOMEMLIMIT is below referenceMemoryLimit.
func scaleToMemoryLimit(amount int) int {
	return int(int64(amount) * min(debug.SetMemoryLimit(-1), referenceMemoryLimit) / referenceMemoryLimit)
}

// GetMaxValueCount returns the maximum number of JSON values in one call: 5 million at referenceMemoryLimit.
func GetMaxValueCount() int { return max(1, scaleToMemoryLimit(50)) * 100_000 }

// A Budget limits the total size of buffered payloads. A payload above its capacity reserves the whole capacity. It is
// safe for concurrent use.
type Budget struct {
	mainPool *semaphore.Weighted
	// overflowPool is an additional third of capacity for payloads that are being read. It is acquired incrementally
	// and without blocking, so that a few slow payloads do not block the others.
	overflowPool                       *semaphore.Weighted
	capacity, exemptBytes, gcThreshold int
	waiterCount                        atomic.Int32
}

// New returns an unused Budget of size bytes. Payloads of up to exemptBytes reserve nothing and never block.
func New(size, exemptBytes int) *Budget {
	exemptBytes = max(scaleToMemoryLimit(exemptBytes), 1)
	size = max(scaleToMemoryLimit(size), exemptBytes)
	return &Budget{
		mainPool: semaphore.NewWeighted(int64(size)), overflowPool: semaphore.NewWeighted(int64(size / 3)),
		capacity: size, exemptBytes: exemptBytes, gcThreshold: scaleToMemoryLimit(referenceMemoryLimit / 8),
	}
}

// GetCapacity returns the capacity in bytes, excluding the overflow pool.
func (b *Budget) GetCapacity() int { return b.capacity }

// Reserve blocks until size bytes are available. If ctx is done first, it returns an error and an empty Reservation.
func (b *Budget) Reserve(ctx context.Context, size int) (Reservation, error) {
	if size <= b.exemptBytes {
		return Reservation{}, nil
	}
	reservedBytes := min(size, b.capacity)
	if !b.mainPool.TryAcquire(int64(reservedBytes)) {
		b.waiterCount.Add(1)
		err := b.mainPool.Acquire(ctx, int64(reservedBytes))
		if b.waiterCount.Add(-1); err != nil {
			return Reservation{}, err
		}
	}
	b.collectBeforeAllocation(size)
	return Reservation{b, b.mainPool, reservedBytes}, nil
}

// collectBeforeAllocation runs the garbage collector if size is large. Otherwise discarded buffers would be freed only
// after the new one is allocated.
func (b *Budget) collectBeforeAllocation(size int) {
	if size > b.gcThreshold {
		runtime.GC()
	}
}

// A Reservation is the bytes acquired for one payload. The zero value is empty.
type Reservation struct {
	budget *Budget
	pool   *semaphore.Weighted
	size   int
}

// ShrinkTo releases the reserved bytes in excess of size.
func (r *Reservation) ShrinkTo(size int) {
	if size < r.size {
		r.pool.Release(int64(r.size - size))
		r.size = size
	}
}

// Release releases all reserved bytes. It is idempotent.
func (r *Reservation) Release() { r.ShrinkTo(0) }
