// Package httpserver runs an http.Handler on a TCP listener, with optional TLS, timeouts for slow clients and a
// graceful shutdown. It does no routing and no authentication.
//
// http.Server.Shutdown alone loses requests: it resets the connections in the accept queue, drops a request that it has
// just read, and closes idle connections with a request in transit. A proxy cannot retry such a POST, since it might
// have run. A Server therefore shuts down in these steps:
//
//  1. IsStopping becomes true, and each response closes its connection. Connections are accepted for Config.DrainDelay.
//  2. The accept queue is emptied (on Linux), and the listener is closed.
//  3. Config.CloseStreams is called, and open connections are served until they close or stay idle, for at most
//     Config.DrainTimeout.
package httpserver
