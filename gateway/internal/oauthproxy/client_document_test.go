package oauthproxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// publicAddress is never dialed: the fixture's dialer connects every address to its loopback server.
const publicAddress = "93.184.215.14"

// documentFixture is a fetcher whose resolver and dialer are replaced.
type documentFixture struct {
	*documentFetcher
	lookupCount, dialCount atomic.Int64
}

func newDocumentFixture(t *testing.T, resolvedAddresses ...string) *documentFixture {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(serveTestDocument))
	t.Cleanup(server.Close)
	f := &documentFixture{}
	f.documentFetcher = newDocumentFetcher(publicDialer{
		lookupHost: func(context.Context, string, string) (addresses []netip.Addr, _ error) {
			f.lookupCount.Add(1)
			for _, address := range resolvedAddresses {
				addresses = append(addresses, netip.MustParseAddr(address))
			}
			return addresses, nil
		},
		dialAddress: func(_ context.Context, network, address string) (net.Conn, error) {
			f.dialCount.Add(1)
			if address != publicAddress+":443" {
				t.Errorf("dialed %s, expected the checked address", address)
			}
			return net.Dial(network, server.Listener.Addr().String())
		},
	})
	f.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig // valid for example.com
	return f
}

func serveTestDocument(w http.ResponseWriter, r *http.Request) {
	clientID, redirectURI, padding := "https://example.com"+r.URL.Path, "http://localhost/callback", ""
	switch r.URL.Path {
	case "/redirect":
		http.Redirect(w, r, "/client.json", http.StatusFound)
		return
	case "/stalled":
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		panic(http.ErrAbortHandler) // returning would complete the body before the client has closed the connection
	case "/large":
		padding = strings.Repeat(" ", maxDocumentBytes)
	case "/other-id":
		clientID = "https://example.com/client.json"
	case "/plain-http":
		redirectURI = "http://example.com/callback"
	}
	fmt.Fprintf(w, `{"client_id":%q,"client_name":"Editor","redirect_uris":[%q]}%s`, clientID, redirectURI, padding)
}

func TestDocumentIsFetchedOnceFromCheckedAddress(t *testing.T) {
	f := newDocumentFixture(t, "::ffff:"+publicAddress)
	p := &Proxy{documents: f.documentFetcher}
	for range 2 {
		metadata, err := p.resolveClient(t.Context(), "https://example.com/client.json")
		if err != nil || metadata.Name != "Editor" || metadata.DocumentHost != "example.com" || !metadata.allowsRedirectURI("http://localhost:4711/callback") {
			t.Fatalf("metadata %+v, error %v", metadata, err)
		}
	}
	if f.lookupCount.Load() != 1 || f.dialCount.Load() != 1 {
		t.Errorf("%d lookups and %d dials, expected one each", f.lookupCount.Load(), f.dialCount.Load())
	}
}

func TestDocumentOnPrivateAddressIsNotDialed(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255",
		"::", "::1", "::ffff:10.0.0.1", "::10.0.0.1", "fd00::1", "fe80::1%eth0", "fec0::1", "ff02::1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1",
	} {
		f := newDocumentFixture(t, publicAddress, address)
		_, err := f.getMetadata(t.Context(), "https://example.com/client.json")
		public, ok := errors.AsType[*protocolError](err)
		if !ok || f.dialCount.Load() != 0 || !strings.Contains(err.Error(), "is not a public address") || strings.Contains(public.Description, address) {
			t.Errorf("%s: %d dials, error %v", address, f.dialCount.Load(), err)
		}
	}
	if !isPublicAddress(netip.MustParseAddr("2606:2800::1")) {
		t.Error("a global IPv6 address is classified as private")
	}
}

func TestInvalidDocumentIsRejected(t *testing.T) {
	for clientID, expected := range map[string]string{
		"https://example.com/redirect":         "status 302",
		"https://example.com/large":            "too large",
		"https://example.com/stalled":          "deadline exceeded",
		"https://example.com/other-id":         "its own URL",
		"https://example.com/plain-http":       "invalid_redirect_uri",
		"http://localhost/client.json":         "must use https",
		"https://example.com":                  "have a path",
		"https://example.com/":                 "have a path",
		"https://example.com/a/../client.json": "dot segments",
		"https://user@example.com/client.json": "userinfo",
	} {
		f := newDocumentFixture(t, publicAddress)
		if strings.HasSuffix(clientID, "/stalled") {
			f.timeout = 200 * time.Millisecond
		}
		if _, err := f.getMetadata(t.Context(), clientID); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error %v, expected it to contain %q", clientID, err, expected)
		}
	}
}
