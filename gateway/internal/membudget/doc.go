// Package membudget limits the total bytes of concurrently buffered payloads with a weighted semaphore.
//
// Sizes apply to a process whose soft memory limit, GOMEMLIMIT, is at least 600 MB. Under a lower limit they are
// reduced in proportion.
package membudget
