package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"snowface/daemon/mqtt/address"
	"snowface/internal/mdns"
)

const (
	// keepAlive makes a broker notice a dead board within one and a half times this.
	keepAlive    = 15 * time.Second
	writeTimeout = 5 * time.Second
)

// link is one connection. It is cut, with no goodbye, when its context ends.
type link struct {
	client   paho.Client
	alive    context.Context // ends with the connection, and gives the cause
	patience time.Duration
}

// dial connects once. It reads the password and certificates each time, so that
// mending or renewing a file needs no reload. The suffix is added to the client
// id, and the will, if any, is the topic that is to say offline.
func dial(ctx context.Context, config Config, patience time.Duration, suffix, will string) (*link, error) {
	if err := address.ValidateID(config.ID); err != nil {
		return nil, err
	}
	broker, err := resolveLogin(config)
	if err != nil {
		return nil, err
	}
	security, err := tlsConfig(config, broker)
	if err != nil {
		return nil, err
	}
	conn, err := open(ctx, broker, security, patience)
	if err != nil {
		return nil, explain(err, broker)
	}
	alive, end := context.WithCancelCause(ctx)
	context.AfterFunc(alive, func() { conn.Close() })

	options := paho.NewClientOptions().
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return limitPackets(conn), nil }).
		AddBroker("tcp://opened"). // paho wants one
		SetClientID("snowface-" + config.ID + suffix).SetUsername(broker.Username).SetPassword(broker.Password).
		SetProtocolVersion(4).SetAutoReconnect(false).SetMaxIncomingPacketSize(maxPacket).
		SetKeepAlive(keepAlive).SetPingTimeout(patience).SetConnectTimeout(patience).SetWriteTimeout(writeTimeout).
		SetConnectionLostHandler(func(_ paho.Client, err error) { end(lostError(err)) })
	if will != "" {
		options.SetWill(will, offline, 1, true)
	}
	l := &link{paho.NewClient(options), alive, patience}
	token := l.client.Connect()
	<-token.Done() // bounded by the connect timeout and by ctx
	if err := token.Error(); err != nil {
		return nil, explain(err, broker)
	}
	return l, nil
}

// request makes a call to paho, which sits out its whole write timeout if the
// connection drops at that moment. Such a call is left behind.
func (l *link) request(call func() paho.Token) (paho.Token, error) {
	if l.alive.Err() == nil {
		result := make(chan paho.Token, 1)
		go func() { result <- call() }()
		select {
		case token := <-result:
			return token, lostError(token.Error())
		case <-l.alive.Done():
		}
	}
	return nil, context.Cause(l.alive)
}

func (l *link) publish(topic string, qos byte, retained bool, payload string) (paho.Token, error) {
	return l.request(func() paho.Token { return l.client.Publish(topic, qos, retained, payload) })
}

// await waits for the broker's answer to a request.
func (l *link) await(token paho.Token) error {
	select {
	case <-token.Done():
		return lostError(token.Error())
	case <-l.alive.Done():
		return context.Cause(l.alive)
	case <-time.After(l.patience):
		return errStalled
	}
}

// subscribe returns the first of the topics that the broker refused, if any.
func (l *link) subscribe(handler func(paho.Message), topics ...string) (refused string, err error) {
	filters := map[string]byte{}
	for _, topic := range topics {
		filters[topic] = 1
	}
	token, err := l.request(func() paho.Token {
		return l.client.SubscribeMultiple(filters, func(_ paho.Client, message paho.Message) { handler(message) })
	})
	if err == nil {
		err = l.await(token)
	}
	if err != nil {
		return "", err
	}
	const failure = 0x80 // paho reports no error for it
	for _, topic := range topics {
		if token.(*paho.SubscribeToken).Result()[topic] == failure {
			return topic, nil
		}
	}
	return "", nil
}

// leave disconnects, which cancels the will.
func (l *link) leave() { l.client.Disconnect(1000) }

// resolveLogin completes the broker's URL with the login from the other settings.
func resolveLogin(config Config) (address.Broker, error) {
	broker, err := address.ParseBroker(config.Broker)
	if err != nil {
		return broker, err
	}
	broker.Username = cmp.Or(broker.Username, config.Username)
	if broker.Username == "" && (broker.Password != "" || config.Password != "" || config.PasswordFile != "") {
		return broker, errors.New("MQTT cannot send a password without a user name: set mqtt.username")
	}
	if broker.Username != "" && broker.Password == "" {
		password, err := config.ReadPassword()
		broker.Password = string(password)
		return broker, err
	}
	return broker, nil
}

// tlsConfig returns nil for a plain connection.
func tlsConfig(config Config, broker address.Broker) (*tls.Config, error) {
	if !broker.TLS {
		if config.CAFile != "" || config.CertFile != "" || config.KeyFile != "" {
			return nil, errors.New("certificates are set, but the connection would be in plain text: start mqtt.broker with mqtts://")
		}
		return nil, nil
	}
	host, _, err := net.SplitHostPort(broker.HostPort)
	if err != nil {
		return nil, err
	}
	security := &tls.Config{ServerName: host}
	if config.CAFile != "" {
		authority, err := readPEM("mqtt.ca_file", config.CAFile)
		if err != nil {
			return nil, err
		}
		security.RootCAs = x509.NewCertPool()
		if !security.RootCAs.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("mqtt.ca_file: %s holds no certificate in PEM form", config.CAFile)
		}
	}
	if config.CertFile == "" && config.KeyFile == "" {
		return security, nil
	}
	certificate, err := readPEM("mqtt.cert_file", config.CertFile)
	if err != nil {
		return nil, err
	}
	key, err := readPEM("mqtt.key_file", cmp.Or(config.KeyFile, config.CertFile))
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("mqtt.cert_file and mqtt.key_file: %w", err)
	}
	security.Certificates = []tls.Certificate{pair}
	return security, nil
}

func readPEM(setting, path string) ([]byte, error) {
	if path == "" {
		return nil, fmt.Errorf("%s is not set", setting)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return []byte(strings.TrimPrefix(string(data), "\uFEFF")), nil
}

// open stands in for paho's dialler, which cannot be cancelled and obeys all_proxy.
func open(ctx context.Context, broker address.Broker, security *tls.Config, patience time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	target := mdns.Resolve(ctx, broker.HostPort)
	if security != nil {
		return (&tls.Dialer{Config: security}).DialContext(ctx, "tcp", target)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", target)
}
