package mqtt

import (
	"bufio"
	"encoding/binary"
	"errors"
	"net"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// maxPacket leaves room for the device's own discovery message, which is read back.
const maxPacket = 256 << 10

// limitedConn cuts incoming messages down to maxPacket. paho's own limit drops
// the connection, so one huge retained command would lock the device out for ever.
type limitedConn struct {
	net.Conn
	in         *bufio.Reader
	header     []byte // the part of the current header not yet delivered
	pass, skip int    // bytes of the current body to deliver, then to throw away
}

func limitPackets(conn net.Conn) net.Conn {
	return &limitedConn{Conn: conn, in: bufio.NewReader(conn)}
}

func (c *limitedConn) Read(p []byte) (int, error) {
	if len(c.header) == 0 && c.pass == 0 {
		if err := c.nextPacket(); err != nil {
			return 0, err
		}
	}
	if len(c.header) > 0 {
		n := copy(p, c.header)
		c.header = c.header[n:]
		return n, nil
	}
	n, err := c.in.Read(p[:min(len(p), c.pass)])
	c.pass -= n
	return n, err
}

// nextPacket reads a fixed header (MQTT 3.1.1, section 2.2).
func (c *limitedConn) nextPacket() error {
	if _, err := c.in.Discard(c.skip); err != nil {
		return err
	}
	kind, err := c.in.ReadByte()
	if err != nil {
		return err
	}
	length, err := binary.ReadUvarint(c.in)
	if err != nil {
		return err
	}
	const longestInMQTT = 1<<28 - 1
	if length > longestInMQTT || length > maxPacket && kind>>4 != packets.Publish {
		return errors.New("not an MQTT packet")
	}
	c.pass = min(int(length), maxPacket)
	c.skip = int(length) - c.pass
	c.header = binary.AppendUvarint([]byte{kind}, uint64(c.pass))
	return nil
}
