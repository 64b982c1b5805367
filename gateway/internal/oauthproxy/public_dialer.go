package oauthproxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
)

// publicDialer connects only to public addresses. It dials the address that it has checked, so that a second DNS
// response cannot replace it.
type publicDialer struct {
	lookupHost  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dialAddress func(ctx context.Context, network, address string) (net.Conn, error)
}

func newPublicDialer() publicDialer {
	return publicDialer{lookupHost: net.DefaultResolver.LookupNetIP, dialAddress: new(net.Dialer).DialContext}
}

// dialPublicAddress fails without connecting if any address of the host is not public.
func (d publicDialer) dialPublicAddress(ctx context.Context, network, hostPort string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout) // http.Transport removes the request's deadline
	defer cancel()
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := d.lookupHost(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if index := slices.IndexFunc(addresses, func(address netip.Addr) bool { return !isPublicAddress(address) }); index >= 0 {
		return nil, fmt.Errorf("%s is not a public address", addresses[index])
	}
	err = fmt.Errorf("%s has no address", host)
	for _, address := range addresses {
		var conn net.Conn
		if conn, err = d.dialAddress(ctx, network, net.JoinHostPort(address.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// getReservedPrefixes returns the special-purpose ranges that the methods of netip.Addr treat as global.
var getReservedPrefixes = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, prefix := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.88.99.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"168.63.129.16/32",             // Azure's platform endpoint
		"::/3", "4000::/2", "8000::/1", // IPv6 outside 2000::/3, including NAT64
		"2001::/23", "2002::/16", // Teredo and 6to4, which embed an IPv4 address
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
})

func isPublicAddress(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsGlobalUnicast() && !address.IsPrivate() && address.Zone() == "" &&
		!slices.ContainsFunc(getReservedPrefixes(), func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}
