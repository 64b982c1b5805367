package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

// A childPool holds the idle children. Its zero value is empty, and it is safe for concurrent use.
type childPool struct {
	mutex sync.Mutex
	idle  []*childProcess
}

// sharedPool serves every gateway of the process.
var sharedPool childPool

// A messageHandler receives the messages of a running job, other than its last.
type messageHandler func(child *connection, m message)

// runJob runs job in a child and returns its output. The child is killed when ctx is done.
func (p *childPool) runJob(ctx context.Context, job message, handleMessage messageHandler) ([]byte, error) {
	child, err := p.startJob(ctx, job)
	if err != nil {
		return nil, err
	}
	stopKill := context.AfterFunc(ctx, child.killProcess)
	m, err := child.receiveMessage()
	for ; err == nil && m.Kind != kindResult && m.Kind != kindError; m, err = child.receiveMessage() {
		handleMessage(child.connection, m)
	}
	isKilled := !stopKill()
	if err == nil && m.IsReusable && !isKilled {
		p.addIdleChild(child)
	} else if exitCause := child.closeProcess(); err != nil && !isKilled {
		return nil, exitCause
	}
	switch {
	case isKilled:
		return nil, context.Cause(ctx)
	case m.Kind == kindError:
		return nil, errors.New(m.Text)
	}
	return m.data, nil
}

// startJob sends job to an idle child, or else to a new one.
func (p *childPool) startJob(ctx context.Context, job message) (*childProcess, error) {
	for child := p.takeIdleChild(); child != nil; child = p.takeIdleChild() {
		if child.sendMessage(job) == nil {
			return child, nil
		}
		_ = child.closeProcess() // it was killed while idle
	}
	child, err := startChildProcess()
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox process: %w", err)
	}
	startupCtx, cancel := context.WithTimeout(ctx, killGracePeriod)
	defer cancel()
	defer context.AfterFunc(startupCtx, child.killProcess)()
	if err = readHandshake(child.reader); err == nil {
		_ = child.sendMessage(job) // after a failure, receiveMessage fails too and the exit status gives the cause
		return child, nil
	}
	switch exitCause := child.closeProcess(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, io.EOF) && errors.Is(exitCause, errKilled) && startupCtx.Err() == nil:
		return nil, exitCause
	}
	return nil, errNoHandshake
}

// CloseIdleChildren ends the children that are not running a job. A later job starts a new one.
func CloseIdleChildren() {
	for child := sharedPool.takeIdleChild(); child != nil; child = sharedPool.takeIdleChild() {
		_ = child.closeProcess()
	}
}

// takeIdleChild returns the most recently used child, so that surplus ones expire, or nil.
func (p *childPool) takeIdleChild() *childProcess {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	child := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	child.idleTimer.Stop()
	return child
}

func (p *childPool) addIdleChild(child *childProcess) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == maxIdleChildren {
		_ = child.closeProcess()
		return
	}
	p.idle = append(p.idle, child)
	child.idleTimer = time.AfterFunc(idleTimeout, func() { p.closeIdleChild(child) })
}

// closeIdleChild does nothing if child has been taken for another job.
func (p *childPool) closeIdleChild(child *childProcess) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if index := slices.Index(p.idle, child); index >= 0 {
		p.idle = slices.Delete(p.idle, index, index+1)
		_ = child.closeProcess()
	}
}
