// Package seal encrypts and authenticates state that a client holds between requests, so that replicas need no shared
// storage. A sealed value is a compact JWE (dir, A256GCM) that is bound to one purpose and may expire. Sealing does not
// prevent replay.
package seal
