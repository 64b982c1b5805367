package membudget

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// ReadFull reads a payload of size bytes. The caller releases the Reservation, also after an error.
func (b *Budget) ReadFull(ctx context.Context, source io.Reader, size int) (data []byte, reservation Reservation, err error) {
	capacity := size
	if size > b.exemptBytes && !b.growInOverflowPool(&reservation, size, b.capacity/6) {
		capacity = b.exemptBytes // the sender may stall, so bytes are reserved as they arrive
	}
	for {
		start := len(data)
		data = append(make([]byte, 0, capacity), data...)[:capacity]
		if _, err = io.ReadFull(source, data[start:]); err != nil || capacity == size {
			return data, reservation, err
		}
		if capacity, err = b.growReservation(ctx, &reservation, capacity, min(4*capacity, size), size); err != nil {
			return data, reservation, err
		}
		if reservation.pool == b.mainPool {
			capacity = size
		}
	}
}

// ReadAll reads source until EOF, or limit+1 bytes if the payload exceeds limit. After an error it returns the bytes
// read so far, and the caller still releases the Reservation.
//
// A small payload takes one exact allocation. The buffer of a larger one grows by a factor of 4, so discarded buffers
// add only a third to the peak memory; io.ReadAll would double it.
func (b *Budget) ReadAll(ctx context.Context, source io.Reader, limit int) (data []byte, reservation Reservation, err error) {
	maxBytes := limit + 1
	if data, err = readSmallPayload(source, min(maxBytes, b.exemptBytes)); len(data) < b.exemptBytes {
		return data, reservation, err
	}
	for err == nil && len(data) < maxBytes {
		if len(data) == cap(data) {
			var size int
			if size, err = b.growReservation(ctx, &reservation, len(data), min(4*len(data)+1, maxBytes), limit); err != nil {
				break
			}
			data = append(make([]byte, 0, size), data...)
		}
		var n int
		n, err = source.Read(data[len(data):min(cap(data), maxBytes)])
		data = data[:len(data)+n]
	}
	reservation.ShrinkTo(cap(data))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data, reservation, err
}

// growReservation extends reservation for a payload of which length bytes have been read, and returns the capacity that
// it now covers. That is preferred, or 1.5 times length in two cases: half of the overflow pool is in use, so a stalled
// payload must reserve little more than it has received; or preferred exceeds the Budget, which happens only under a low
// memory limit, where oversized buffers fragment the heap.
//
// In the main pool it acquires limit bytes at once, since incremental blocking acquisition could deadlock.
func (b *Budget) growReservation(ctx context.Context, reservation *Reservation, length, preferred, limit int) (capacity int, err error) {
	reduced := min(length+length/2+1, preferred)
	if preferred > b.capacity+1 {
		preferred = reduced
		b.collectBeforeAllocation(reduced)
	}
	if reservation.pool == b.mainPool || b.growInOverflowPool(reservation, preferred, b.capacity/6) {
		return preferred, nil
	}
	if b.growInOverflowPool(reservation, reduced, reduced-b.exemptBytes) {
		return reduced, nil
	}
	fullReservation, err := b.Reserve(ctx, limit)
	if err != nil {
		return 0, err
	}
	reservation.Release()
	*reservation = fullReservation
	return preferred, nil
}

// growInOverflowPool extends reservation to cover size bytes, if keepFree bytes of the overflow pool remain available.
// The first exemptBytes are not counted.
func (b *Budget) growInOverflowPool(reservation *Reservation, size, keepFree int) bool {
	reservedBytes := size - b.exemptBytes
	if !b.overflowPool.TryAcquire(int64(reservedBytes - reservation.size + keepFree)) {
		return false
	}
	b.overflowPool.Release(int64(keepFree))
	*reservation = Reservation{b, b.overflowPool, reservedBytes}
	return true
}

var bufferPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readSmallPayload(source io.Reader, maxBytes int) ([]byte, error) {
	buffer := bufferPool.Get().(*bytes.Buffer)
	defer bufferPool.Put(buffer)
	buffer.Reset()
	_, err := buffer.ReadFrom(io.LimitReader(source, int64(maxBytes)))
	return bytes.Clone(buffer.Bytes()), err
}
