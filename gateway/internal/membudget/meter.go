package membudget

import (
	"context"
	"io"
)

// A Meter is a reader that reserves the bytes read since its last Release, for a stream of payloads that the caller
// buffers itself. It is not safe for concurrent use.
type Meter struct {
	ctx    context.Context
	budget *Budget
	source io.Reader
	limit  int

	reservation            Reservation
	readSize, reservedSize int
}

// NewMeter returns a Meter for payloads of up to limit bytes. A blocked Read returns an error when ctx is done.
func (b *Budget) NewMeter(ctx context.Context, source io.Reader, limit int) *Meter {
	return &Meter{ctx: ctx, budget: b, source: source, limit: limit}
}

// Add reserves size bytes that the caller buffers without reading them from the Meter.
func (m *Meter) Add(size int) (err error) {
	if m.readSize += size; m.readSize > max(m.reservedSize, m.budget.exemptBytes) && m.reservedSize < m.limit {
		length := min(m.readSize, m.limit)
		m.reservedSize, err = m.budget.growReservation(m.ctx, &m.reservation, length, min(2*length, m.limit), m.limit)
	}
	return err
}

func (m *Meter) Read(buffer []byte) (count int, err error) {
	if m.readSize >= max(m.reservedSize, m.budget.exemptBytes) && m.readSize < m.limit {
		if m.reservedSize, err = m.budget.growReservation(m.ctx, &m.reservation, m.readSize, min(4*m.readSize, m.limit), m.limit); err != nil {
			return 0, err
		}
	}
	count, err = m.source.Read(buffer)
	m.readSize += count
	return count, err
}

// Release releases the reservation of the current payload. The next Read starts a new payload.
func (m *Meter) Release() {
	m.reservation.Release()
	m.reservation, m.readSize, m.reservedSize = Reservation{}, 0, 0
}
