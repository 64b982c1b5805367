// Package atomicfile replaces files atomically: a reader sees either the old content or the new, even after a crash.
package atomicfile
