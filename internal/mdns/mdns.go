// Package mdns reaches hosts with names such as homeassistant.local, which Go's
// own resolver cannot look up.
package mdns

import (
	"context"
	"net"
	"os/exec"
	"strings"
)

// Resolve asks the system for the address of a .local host. It returns any
// other host:port unchanged, and also one that the system does not know, so
// that dialling it tells why.
func Resolve(ctx context.Context, hostPort string) string {
	host, port, _ := net.SplitHostPort(hostPort)
	if !strings.HasSuffix(strings.ToLower(host), ".local") {
		return hostPort
	}
	answer, _ := exec.CommandContext(ctx, "getent", "ahostsv4", "--", host).Output()
	if fields := strings.Fields(string(answer)); len(fields) > 0 {
		return net.JoinHostPort(fields[0], port)
	}
	return hostPort
}
