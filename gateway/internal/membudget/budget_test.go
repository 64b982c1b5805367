package membudget

import (
	"context"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"
)

// canReserve reports whether size bytes are available, and leaves budget unchanged.
func canReserve(t *testing.T, budget *Budget, size int) bool {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	reservation, err := budget.Reserve(ctx, size)
	reservation.Release()
	return err == nil
}

func setMemoryLimit(t *testing.T, limit int64) {
	before := debug.SetMemoryLimit(limit)
	t.Cleanup(func() { debug.SetMemoryLimit(before) })
}

func TestReserveBlocksAtCapacity(t *testing.T) {
	setMemoryLimit(t, 4*referenceMemoryLimit)
	budget := New(1000, 10)
	reservation, _ := budget.Reserve(t.Context(), 5000)
	if !canReserve(t, budget, 10) || canReserve(t, budget, 11) {
		t.Error("expected a payload above the capacity to block all but exempt payloads")
	}
	reservation.ShrinkTo(600)
	if !canReserve(t, budget, 400) || canReserve(t, budget, 401) {
		t.Error("expected 400 available bytes after ShrinkTo(600)")
	}
	reservation.Release()
	reservation.Release()
	if !canReserve(t, budget, 1000) {
		t.Error("expected the whole capacity to be available")
	}
}

func TestBudgetScalesWithMemoryLimit(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit/4)
	budget := New(1000, 10)
	_, _ = budget.Reserve(t.Context(), 200)
	if !canReserve(t, budget, 50) || canReserve(t, budget, 51) {
		t.Error("expected a capacity of 250 bytes at a quarter of referenceMemoryLimit")
	}
	if actual := GetMaxValueCount(); actual != 1_200_000 {
		t.Errorf("GetMaxValueCount() = %d, expected 1.2 million", actual)
	}
}

// Each slow payload stalls after 50 bytes. Those read with ReadFull announce a third of the capacity.
func TestSlowPayloadsDoNotBlockOthers(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	const size, limit = 19200, 6400
	budget := New(size, 25)
	var readers sync.WaitGroup
	var senders []*io.PipeWriter
	for i := range 23 {
		source, sender := io.Pipe()
		senders = append(senders, sender)
		readers.Go(func() {
			read := budget.ReadAll
			if i < 3 {
				read = budget.ReadFull
			}
			_, reservation, _ := read(t.Context(), source, limit)
			reservation.Release()
		})
		_, _ = sender.Write(make([]byte, 50))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	expected := strings.Repeat("0123456789", 100)
	for _, read := range []func(context.Context, io.Reader, int) ([]byte, Reservation, error){budget.ReadFull, budget.ReadAll} {
		data, reservation, err := read(ctx, strings.NewReader(expected), len(expected))
		if reservation.Release(); err != nil || string(data) != expected {
			t.Errorf("got %d bytes, %v", len(data), err)
		}
	}
	for _, sender := range senders {
		sender.Close()
	}
	readers.Wait()
	if !budget.mainPool.TryAcquire(size) || !budget.overflowPool.TryAcquire(size/3) {
		t.Error("expected no reservation in mainPool or overflowPool")
	}
}

func TestPayloadsAboveOverflowPoolDoNotDeadlock(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	const limit = 6400
	budget := New(3*limit, 25)
	var readers sync.WaitGroup
	for range 100 {
		readers.Go(func() {
			data, reservation, err := budget.ReadAll(t.Context(), strings.NewReader(strings.Repeat("x", 2*limit)), limit)
			if reservation.Release(); err != nil || len(data) != limit+1 {
				t.Errorf("got %d bytes, %v", len(data), err)
			}
		})
	}
	readers.Wait()
	if !budget.mainPool.TryAcquire(3*limit) || !budget.overflowPool.TryAcquire(limit) {
		t.Error("expected no reservation in mainPool or overflowPool")
	}
}

func TestBufferAboveCapacityGrowsByHalf(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	const size = 1700 // a factor of 4 would give a buffer of over 6,000 bytes
	data, reservation, err := New(1000, 25).ReadAll(t.Context(), strings.NewReader(strings.Repeat("x", size)), 100_000)
	defer reservation.Release()
	if err != nil || len(data) != size || cap(data) > size+size/2+1 {
		t.Errorf("read %d bytes into a buffer of %d: %v", len(data), cap(data), err)
	}
}
