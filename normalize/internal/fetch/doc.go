// Package fetch reads the files and URLs of a spec. It probes well-known paths, restricts the locations that
// references may read, and enforces the total size limit.
package fetch
