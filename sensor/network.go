package sensor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"snowface/internal/mdns"
)

// What HTTP and RTSP cameras have in common.

func dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	// A fresh attempt finds a returning camera sooner than the kernel's resends.
	dialer := net.Dialer{Timeout: 2500 * time.Millisecond}
	return dialer.DialContext(ctx, network, mdns.Resolve(ctx, hostPort))
}

func (a address) unreachable(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New("looking up its name: " + dns.Err)
	}
	return fmt.Errorf("%w: cannot reach %s (%w); check the address and the camera's power and network", ErrMissing, a.shown, err)
}

func (a address) refused() error {
	// Cameras lock an account after a few quick failures.
	const pause = 30 * time.Second
	advice := "check the user name and password"
	if a.user == "" {
		advice = "give a login, as in " + a.url.Scheme + "://user:password@host/"
	}
	return costlyError{fmt.Errorf("%w by %s: %s", ErrForbidden, a.shown, advice), pause}
}

func (a address) notFound() error {
	return fmt.Errorf("%w: the server has no stream at %s; check the path", ErrMissing, a.shown)
}

func (a address) busy() error {
	return fmt.Errorf("%w: %s takes no more viewers for now; close another one", ErrBusy, a.shown)
}
