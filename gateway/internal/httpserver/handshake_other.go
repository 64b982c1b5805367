//go:build !linux

package httpserver

import "net"

// blockNewHandshakes requires Linux. On other systems, the load balancer must stop connecting within
// Config.DrainDelay.
func blockNewHandshakes(net.Listener) bool { return false }

func hasQueuedConnections(net.Listener) bool { return false }
