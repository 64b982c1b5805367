package server

import (
	"sync"
	"time"
)

// workerIdleTimeout is how long an idle worker waits for a job before it exits.
const workerIdleTimeout = time.Second

// workerPool starts each job immediately, on an idle goroutine if there is one. A new goroutine grows its stack several times
// during a call, which costs as much as validating the arguments.
type workerPool struct {
	jobs    chan func()
	running sync.WaitGroup
	mu      sync.Mutex
	closed  bool
}

func newWorkerPool() *workerPool { return &workerPool{jobs: make(chan func())} }

// submitJob starts job, or returns false if closeAndWait has been called.
func (w *workerPool) submitJob(job func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false
	}
	select {
	case w.jobs <- job:
	default:
		w.running.Go(func() { w.runWorker(job) })
	}
	return true
}

func (w *workerPool) runWorker(job func()) {
	idle := time.NewTimer(workerIdleTimeout)
	defer idle.Stop()
	for job != nil {
		job()
		idle.Reset(workerIdleTimeout)
		select {
		case job = <-w.jobs:
		case <-idle.C:
			return
		}
	}
}

// closeAndWait waits for the jobs that have started.
func (w *workerPool) closeAndWait() {
	w.mu.Lock()
	w.closed = true
	close(w.jobs)
	w.mu.Unlock()
	w.running.Wait()
}
