package gateway

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/reloadable"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/normalize"
)

const (
	filePollInterval     = 500 * time.Millisecond
	loopbackPollInterval = 2 * time.Second
	remotePollInterval   = 5 * time.Minute
	// debounceDelay is how long files must stay unchanged before they are read, so that none is partially written.
	debounceDelay = 100 * time.Millisecond
	// timestampGranularity is how far a file's modification time may lag behind the clock.
	timestampGranularity = 20 * time.Millisecond
)

// specWatcher detects when a spec must be read again. It polls files, because file system events
// are lost when an editor renames over a file, a ConfigMap swaps a link, or the directory is a network mount.
type specWatcher struct {
	interval time.Duration
	// files has nil for a missing file.
	files map[string]fs.FileInfo
	// hasChange is set while a change to a file has not been read.
	hasChange bool
	// nextFetchTime is when URLs are due; zero where the spec has none.
	nextFetchTime time.Time
}

// resetBaseline records the state of the documents' files and URLs after a read that started at startTime. It includes
// those that could not be read, which may appear later. A document may be nil.
func (w *specWatcher) resetBaseline(startTime time.Time, documents ...*normalize.Document) {
	var sources []string
	for _, document := range documents {
		if document != nil {
			sources = slices.Concat(sources, document.Sources, document.Unread)
		}
	}
	*w = specWatcher{interval: w.interval, files: map[string]fs.FileInfo{}}
	var delay time.Duration
	for _, location := range sources {
		if IsURL(location) {
			delay = max(delay, w.getPollInterval(location))
			continue
		}
		info := reloadable.StatFile(location)
		if info != nil && info.ModTime().After(startTime.Add(-timestampGranularity)) && !info.ModTime().After(time.Now()) {
			w.hasChange = true // perhaps after it was read
		}
		w.files[location] = info
	}
	if delay > 0 {
		w.nextFetchTime = time.Now().Add(delay)
	}
}

func (w *specWatcher) getPollInterval(location string) time.Duration {
	switch u := weburl.ParseHTTP(location); {
	case w.interval > 0:
		return w.interval
	case u != nil && weburl.IsLoopback(u):
		return loopbackPollInterval
	}
	return remotePollInterval
}

// hasPipe reports whether a file cannot be read again: it would be empty the second time, or block forever.
func (w *specWatcher) hasPipe() bool {
	for _, info := range w.files {
		if info != nil && !info.Mode().IsRegular() && !info.IsDir() {
			return true
		}
	}
	return false
}

// waitForChange returns true when a file has changed or a URL is due, and false when ctx is done.
func (w *specWatcher) waitForChange(ctx context.Context) bool {
	for {
		delay := filePollInterval
		switch {
		case w.hasChange:
			delay = debounceDelay
		case !w.nextFetchTime.IsZero():
			delay = min(delay, time.Until(w.nextFetchTime))
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return false
		}
		if w.pollFiles() {
			w.hasChange = true
		} else if w.hasChange || !w.nextFetchTime.IsZero() && time.Now().After(w.nextFetchTime) {
			return true
		}
	}
}

// pollFiles reports whether a file has changed since the previous poll.
func (w *specWatcher) pollFiles() bool {
	before := maps.Clone(w.files)
	for path := range w.files {
		w.files[path] = reloadable.StatFile(path)
	}
	return !maps.EqualFunc(before, w.files, reloadable.IsUnchanged)
}
