// Package reloadable caches a value that is loaded from files, and loads it again when one of them changes.
package reloadable

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// checkInterval is the minimum time between two checks of the files.
const checkInterval = time.Second

// Value is safe for concurrent use.
type Value[T any] struct {
	paths   []string
	load    func() (T, error)
	onError func(error)

	mu        sync.Mutex
	current   T
	files     []fs.FileInfo
	lastCheck time.Time
}

// New calls load, which reads paths. If a later call fails, the previous value stays and onError gets the error.
func New[T any](paths []string, load func() (T, error), onError func(error)) (v *Value[T], err error) {
	v = &Value[T]{paths: paths, load: load, onError: onError}
	v.refreshFileInfo()
	v.current, err = load()
	return v, err
}

// GetCurrent returns the value, reloaded if a file has changed.
func (v *Value[T]) GetCurrent() T {
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.lastCheck) >= checkInterval && v.refreshFileInfo() {
		if next, err := v.load(); err != nil {
			v.onError(err)
		} else {
			v.current = next
		}
	}
	return v.current
}

// refreshFileInfo reports whether a file has changed since the previous call.
func (v *Value[T]) refreshFileInfo() bool {
	previous := v.files
	v.files, v.lastCheck = make([]fs.FileInfo, len(v.paths)), time.Now()
	for i, path := range v.paths {
		v.files[i] = StatFile(path)
	}
	return !slices.EqualFunc(previous, v.files, IsUnchanged)
}

// StatFile returns nil for a file that is missing or inaccessible.
func StatFile(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

// IsUnchanged compares two results of [StatFile]. It includes the file's identity, because a symlink can be swapped
// to a file of the same size and time.
func IsUnchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
