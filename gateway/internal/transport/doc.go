// Package transport pools HTTP connections so that a write is neither replayed nor sent on a stale connection.
package transport
