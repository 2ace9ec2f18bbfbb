package mqtt

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
)

// snapshot is the one picture on its way to the broker.
type snapshot struct {
	encoding bool
	wanted   bool // false once privacy or a lost connection has overtaken it
	jpeg     []byte
}

func (s *snapshot) discard() { s.wanted, s.jpeg = false, nil }

func (s *snapshot) take() []byte {
	defer func() { s.jpeg = nil }()
	return s.jpeg
}

// Snapshot publishes a copy of the frame if the user has asked for snapshots. It
// is never queued: with no connection, or one already on its way, it is dropped.
func (c *Client) Snapshot(frame *image.Gray) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.config.Snapshot || !c.status.Connected || !c.view.enabled || c.snapshot.encoding {
		return
	}
	c.snapshot.encoding, c.snapshot.wanted = true, true
	go c.encodeSnapshot(&image.Gray{Pix: slices.Clone(frame.Pix), Stride: frame.Stride, Rect: frame.Rect})
}

func (c *Client) encodeSnapshot(frame *image.Gray) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, frame, nil)
	if err != nil {
		c.log.Warn("cannot encode a snapshot", "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.snapshot.encoding = false
	if err == nil && c.snapshot.wanted {
		c.snapshot.jpeg = encoded.Bytes()
		replace(c.wake, struct{}{})
	}
}
