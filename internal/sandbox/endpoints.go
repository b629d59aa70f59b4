package sandbox

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// An endpoint is a granted host and port.
type endpoint struct {
	target string         // what to dial on the host
	name   string         // for /etc/hosts; "" if the host is an address, or localhost
	local  netip.AddrPort // where commands reach it, on their private network
}

var hostName = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*$`)

// parseEndpoints gives each granted host name a loopback address of its own.
func parseEndpoints(grants []string) ([]endpoint, error) {
	var endpoints []endpoint
	addresses := map[string]netip.Addr{"localhost": netip.MustParseAddr("127.0.0.1")}
	next := netip.MustParseAddr("127.77.0.1")
	taken := map[netip.AddrPort]bool{}
	for _, grant := range grants {
		host, portText, splitErr := net.SplitHostPort(strings.ToLower(grant))
		port, portErr := strconv.ParseUint(portText, 10, 16)
		address, addressErr := netip.ParseAddr(host)
		if splitErr != nil || portErr != nil || port == 0 || addressErr != nil && !hostName.MatchString(host) {
			return nil, fmt.Errorf("connect: %q is not a host and a port, such as \"localhost:5432\"", grant)
		}
		e := endpoint{target: grant}
		if addressErr != nil {
			if _, known := addresses[host]; !known {
				e.name, addresses[host], next = host, next, next.Next()
			}
			address = addresses[host]
		}
		if e.local = netip.AddrPortFrom(address.Unmap(), uint16(port)); !taken[e.local] {
			taken[e.local] = true
			endpoints = append(endpoints, e)
		}
	}
	return endpoints, nil
}
