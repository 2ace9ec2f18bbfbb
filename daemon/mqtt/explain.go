package mqtt

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"snowface/daemon/mqtt/address"
)

// Why a broker cannot be used. Test for them with [errors.Is].
var (
	ErrLogin     = errors.New("the broker refused the login")
	ErrUntrusted = errors.New("the broker's certificate is from an unknown authority")

	errStalled = errors.New("the broker has stopped answering")
	errHungUp  = errors.New("the connection was lost")
)

// lostError hides the cause, which differs by chance between reads and writes.
func lostError(err error) error {
	if err == nil {
		return nil
	}
	if timedOut(err) {
		return errStalled
	}
	return errHungUp
}

func timedOut(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout()
}

// explain says what to do about a failure to connect. The text leaves out ports
// and times that change between attempts, so that the log need not repeat it.
func explain(err error, broker address.Broker) error {
	dns, isDNS := errors.AsType[*net.DNSError](err)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	refusedLogin := errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword)
	switch {
	case refusedLogin && broker.Username == "":
		return fmt.Errorf("%w: it wants a user name and a password; set mqtt.username and mqtt.password_file", ErrLogin)
	case refusedLogin:
		return fmt.Errorf("%w: check the user name and the password", ErrLogin)
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w: set mqtt.ca_file to that authority's certificate", ErrUntrusted)
	case isInvalid && invalid.Reason == x509.Expired:
		return errors.New("the broker's certificate has expired or is not valid yet: check it, and this board's clock")
	case errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("%w: use a name that the certificate lists", err)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return err
	case isDNS:
		return fmt.Errorf("cannot find the host %s: check the name and the network, or use its IP address", dns.Name)
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("connection refused: check that the broker runs and the port is right; Mosquitto needs a listener line to serve other machines")
	case timedOut(err):
		return errors.New("no answer in time: check the address, the network and any firewall")
	case isOperation && operation.Op == "dial":
		return operation.Err
	case isOperation && operation.Op == "remote error":
		return fmt.Errorf("the broker refused the TLS connection (%w): check mqtt.cert_file and mqtt.key_file", operation.Err)
	case isRefusal(err):
		return fmt.Errorf("the broker refused the connection: %w", err)
	case broker.TLS:
		return errors.New("the broker hung up: check that this port speaks MQTT over TLS, and whether it wants mqtt.cert_file")
	}
	return errors.New("the broker hung up: check that this port speaks MQTT, and use mqtts:// if it wants TLS")
}

func isRefusal(err error) bool {
	return errors.Is(err, packets.ErrorRefusedBadProtocolVersion) || errors.Is(err, packets.ErrorRefusedIDRejected) ||
		errors.Is(err, packets.ErrorRefusedServerUnavailable)
}
