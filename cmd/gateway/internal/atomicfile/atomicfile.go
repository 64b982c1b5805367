package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces the content and mode of the file at path. Symlinks are followed, not replaced.
func Write(path string, content []byte, mode fs.FileMode) error {
	if err := atomicwriter.WriteFile(ResolveSymlinks(path), content, mode); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// ResolveSymlinks resolves the symlinks in path, even if the file or its directories do not exist.
func ResolveSymlinks(path string) string {
	remainingLinks := 40 // terminates a symlink cycle
	var follow func(path string) string
	follow = func(path string) string {
		dir := filepath.Dir(path)
		if dir == path {
			return path
		}
		dir = follow(dir)
		path = filepath.Join(dir, filepath.Base(path))
		link, err := os.Readlink(path)
		if err != nil || remainingLinks == 0 {
			return path
		}
		remainingLinks--
		if !filepath.IsAbs(link) {
			link = filepath.Join(dir, link)
		}
		return follow(filepath.Clean(link))
	}
	return follow(filepath.Clean(path))
}
