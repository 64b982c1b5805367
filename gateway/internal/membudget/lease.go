package membudget

import (
	"context"
	"sync"
	"time"
)

// contentionCheckInterval is how often a non-empty Lease checks whether other payloads are blocked on its Budget.
const contentionCheckInterval = 50 * time.Millisecond

// A Lease keeps the bytes of a request's result reserved until the transport has written that result. It is safe for
// concurrent use.
type Lease struct {
	onContention func()

	mu           sync.Mutex
	reservations []Reservation
	timer        *time.Timer
	released     bool
}

type leaseKey struct{}

// WithLease returns a context in which [Reservation.TransferToLease] finds a new Lease. The caller releases the Lease.
// onContention may be nil; it is called periodically while another payload is blocked on a Budget in which the Lease
// has a reservation.
func WithLease(ctx context.Context, onContention func()) (context.Context, *Lease) {
	lease := &Lease{onContention: onContention}
	return context.WithValue(ctx, leaseKey{}, lease), lease
}

// WithoutLease hides the Lease of ctx, for an internal request whose result is not written to the caller.
func WithoutLease(ctx context.Context) context.Context {
	return context.WithValue(ctx, leaseKey{}, nil)
}

// TransferToLease moves up to size bytes of the Reservation to the Lease of ctx and releases the rest. It releases all
// bytes if ctx has no unreleased Lease, or if size is at most the Budget's exemptBytes.
func (r *Reservation) TransferToLease(ctx context.Context, size int) {
	defer r.Release()
	if r.size == 0 || size <= r.budget.exemptBytes {
		return
	}
	lease, ok := ctx.Value(leaseKey{}).(*Lease)
	if !ok {
		return
	}
	lease.mu.Lock()
	defer lease.mu.Unlock()
	if lease.released {
		return
	}
	r.ShrinkTo(size)
	lease.reservations, *r = append(lease.reservations, *r), Reservation{}
	if lease.timer == nil && lease.onContention != nil {
		lease.timer = time.AfterFunc(contentionCheckInterval, lease.checkContention)
	}
}

func (l *Lease) checkContention() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return
	}
	l.timer.Reset(contentionCheckInterval)
	for _, reservation := range l.reservations {
		if reservation.budget.waiterCount.Load() > 0 {
			l.onContention()
			return
		}
	}
}

// Release releases the Lease's reservations. It is idempotent.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range l.reservations {
		l.reservations[i].Release()
	}
	if l.released = true; l.timer != nil {
		l.timer.Stop()
	}
}
