package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// DownloadProgress displays the progress of a slow download on one terminal line.
type DownloadProgress struct {
	mu         sync.Mutex
	w          io.Writer // nil if output is disabled
	nextUpdate time.Time
	isVisible  bool
}

// NewDownloadProgress returns a display that is disabled unless w is a terminal.
func NewDownloadProgress(w io.Writer) *DownloadProgress {
	const initialDelay = 500 * time.Millisecond
	if !IsTerminal(w) {
		w = nil
	}
	return &DownloadProgress{w: w, nextUpdate: time.Now().Add(initialDelay)}
}

// ShowProgress updates the line. The sizes are in bytes; total is negative if unknown.
func (p *DownloadProgress) ShowProgress(read, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.w == nil || time.Now().Before(p.nextUpdate) {
		return
	}
	p.nextUpdate, p.isVisible = time.Now().Add(100*time.Millisecond), true
	const megabyte = 1e6
	text := fmt.Sprintf("Downloading the spec: %.1f", float64(read)/megabyte)
	if total > 0 {
		text += fmt.Sprintf(" of %.1f", float64(total)/megabyte)
	}
	fmt.Fprintf(p.w, "\r\x1b[K%s MB", text)
}

// ClearLine erases the line and disables further updates.
func (p *DownloadProgress) ClearLine() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isVisible {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.w, p.isVisible = nil, false
}
