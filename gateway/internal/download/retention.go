package download

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	maxTotalBytes = 4 << 30
	maxFileCount  = 1000
	maxFileAge    = 7 * 24 * time.Hour
	// maxPartialAge is the time without a write after which a partial file belongs to a killed process.
	maxPartialAge = time.Hour

	// A scan reads every stored file's directory. In a burst of downloads it runs once per maxUnscannedFiles or scanInterval.
	maxUnscannedFiles = 50
	scanInterval      = 10 * time.Second
)

// usageEstimate is the result of the last scan, plus the files that this process has saved since.
type usageEstimate struct {
	mutex          sync.Mutex
	scanTime       time.Time
	totalBytes     int64
	unscannedCount int
}

// addFile records a saved file, and reports whether a scan is due.
func (u *usageEstimate) addFile(size, maxTotalBytes int64) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.totalBytes, u.unscannedCount = u.totalBytes+size, u.unscannedCount+1
	return u.totalBytes > maxTotalBytes || u.unscannedCount >= maxUnscannedFiles || time.Since(u.scanTime) >= scanInterval
}

type storedFile struct {
	path string
	os.FileInfo
}

// RemoveOldFiles removes expired files, and the oldest ones beyond the size and count limits. It ignores errors,
// because another process may be removing the same files.
func (s *Store) RemoveOldFiles(now time.Time) {
	s.usage.mutex.Lock()
	defer s.usage.mutex.Unlock()
	s.usage.scanTime, s.usage.totalBytes, s.usage.unscannedCount = now, 0, 0
	files := s.listFiles()
	slices.SortFunc(files, func(a, b storedFile) int { return b.ModTime().Compare(a.ModTime()) })
	var totalBytes int64
	for index, file := range files {
		totalBytes += file.Size()
		age := now.Sub(file.ModTime())
		isExpired := age > maxFileAge || totalBytes > s.maxTotalBytes || index >= maxFileCount
		if file.Name() == partialName {
			isExpired = age > maxPartialAge
		}
		if isExpired {
			_ = os.Remove(file.path)
			_ = os.Remove(filepath.Dir(file.path))
		} else {
			s.usage.totalBytes += file.Size()
		}
	}
}

// listFiles omits a subdirectory to which the user has added files.
func (s *Store) listFiles() (files []storedFile) {
	entries, _ := os.ReadDir(s.directory)
	for _, entry := range entries {
		if !entry.IsDir() || !isEntryName(entry.Name()) {
			continue
		}
		directory := filepath.Join(s.directory, entry.Name())
		if children, _ := os.ReadDir(directory); len(children) == 1 {
			if info, err := children[0].Info(); err == nil {
				files = append(files, storedFile{filepath.Join(directory, info.Name()), info})
			}
		}
	}
	return files
}
