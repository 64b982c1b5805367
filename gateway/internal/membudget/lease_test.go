package membudget

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestLeaseReservesResultSizeUntilRelease(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	budget := New(1000, 10)
	ctx, lease := WithLease(t.Context(), nil)
	transfer := func(ctx context.Context, resultSize int) {
		reservation, _ := budget.Reserve(ctx, 300)
		reservation.TransferToLease(ctx, resultSize)
	}
	transfer(ctx, 100)
	transfer(ctx, 10)
	transfer(WithoutLease(ctx), 100)
	if !canReserve(t, budget, 900) || canReserve(t, budget, 901) {
		t.Error("expected the lease to reserve exactly 100 bytes")
	}
	lease.Release()
	transfer(ctx, 100)
	if !canReserve(t, budget, 1000) {
		t.Error("expected a released lease to reserve nothing")
	}
}

func TestLeaseReportsContentionOnlyWhileAPayloadWaits(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	synctest.Test(t, func(t *testing.T) {
		budget := New(1000, 10)
		var reported atomic.Bool
		ctx, lease := WithLease(t.Context(), func() { reported.Store(true) })
		defer lease.Release()
		reservation, _ := budget.Reserve(ctx, 1000)
		reservation.TransferToLease(ctx, 1000)
		if time.Sleep(time.Minute); reported.Load() {
			t.Error("contention was reported without a waiting payload")
		}
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		if _, err := budget.Reserve(ctx, 11); err == nil || !reported.Load() {
			t.Errorf("Reserve error = %v, contention reported = %v", err, reported.Load())
		}
	})
}

// 250 payloads of the maximum size stall just above exemptBytes; half of them have announced their length.
func TestStalledPayloadsDoNotBlockCompleteOnes(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	const exemptBytes, limit = 256, 64 << 10
	synctest.Test(t, func(t *testing.T) {
		budget := New(3*limit, exemptBytes)
		readFunctions := []func(context.Context, io.Reader, int) ([]byte, Reservation, error){budget.ReadFull, budget.ReadAll}
		var readers sync.WaitGroup
		defer readers.Wait()
		for index := range 250 {
			source, sender := io.Pipe()
			defer sender.Close()
			readers.Go(func() {
				_, reservation, _ := readFunctions[index%2](t.Context(), io.MultiReader(strings.NewReader(strings.Repeat("x", exemptBytes+50)), source), limit)
				reservation.Release()
			})
		}
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expected := strings.Repeat("0123456789", limit/10)
		for _, read := range readFunctions {
			data, reservation, err := read(ctx, strings.NewReader(expected), len(expected))
			if reservation.Release(); err != nil || string(data) != expected {
				t.Errorf("read %d of %d bytes: %v", len(data), len(expected), err)
			}
		}
	})
}

func TestMeterReservesBytesUntilRelease(t *testing.T) {
	setMemoryLimit(t, referenceMemoryLimit)
	budget := New(1000, 10)
	meter := budget.NewMeter(t.Context(), strings.NewReader(strings.Repeat("x", 900)), 1000)
	if data, err := io.ReadAll(meter); len(data) != 900 || err != nil || canReserve(t, budget, 101) {
		t.Errorf("read %d bytes with error %v; expected 900 reserved bytes", len(data), err)
	}
	if meter.Release(); !canReserve(t, budget, 1000) {
		t.Error("expected a released meter to reserve nothing")
	}
}
