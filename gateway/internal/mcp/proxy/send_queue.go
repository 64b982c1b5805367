package proxy

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const (
	// queueBytes bounds the queued messages. Each counts as at least queueEntryBytes, which also bounds their number.
	queueBytes      = 2 * jsonrpc.MaxMessageBytes
	queueEntryBytes = 4 << 10
)

// sendQueue sends messages in order on a separate goroutine. Only the goroutine that reads from the client may call
// enqueueMessage and waitUntilEmpty.
type sendQueue struct {
	budget *semaphore.Weighted
	worker sync.WaitGroup

	mu sync.Mutex
	// entries starts with the one being sent.
	entries  []queueEntry
	requests map[string]int
}

type queueEntry struct {
	keys []string
	size int64
	send func()
}

func newSendQueue() *sendQueue {
	return &sendQueue{budget: semaphore.NewWeighted(queueBytes), requests: map[string]int{}}
}

// enqueueMessage blocks while the queue is full, which applies backpressure to the client.
func (q *sendQueue) enqueueMessage(ctx context.Context, m jsonrpc.Message, send func()) {
	entry := queueEntry{size: int64(max(len(m.Raw), queueEntryBytes)), send: send}
	if q.budget.Acquire(ctx, entry.size) != nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, part := range m.SplitBatch() {
		if part.IsRequest() {
			entry.keys = append(entry.keys, jsonrpc.NormalizeID(part.ID))
			q.requests[jsonrpc.NormalizeID(part.ID)]++
		}
	}
	if q.entries = append(q.entries, entry); len(q.entries) == 1 {
		q.worker.Go(func() {
			for next, more := entry, true; more; next, more = q.popEntry() {
				next.send()
			}
		})
	}
}

// popEntry removes the entry that was just sent and returns the next.
func (q *sendQueue) popEntry() (queueEntry, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	sent := q.entries[0]
	q.entries[0], q.entries = queueEntry{}, q.entries[1:]
	q.budget.Release(sent.size)
	for _, key := range sent.keys {
		if q.requests[key]--; q.requests[key] == 0 {
			delete(q.requests, key)
		}
	}
	if len(q.entries) == 0 {
		return queueEntry{}, false
	}
	return q.entries[0], true
}

func (q *sendQueue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.entries) == 0
}

// containsRequest reports whether the request with id is still queued.
func (q *sendQueue) containsRequest(id []byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.requests[jsonrpc.NormalizeID(id)] > 0
}

// waitUntilEmpty returns when everything has been sent.
func (q *sendQueue) waitUntilEmpty() { q.worker.Wait() }
