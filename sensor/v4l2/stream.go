package v4l2

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// ErrBadBuffer spoils one frame. The stream goes on.
var ErrBadBuffer = errors.New("the driver delivered a damaged or short frame")

// Start begins streaming in the layout that Negotiate returned.
func (d *Device) Start() error {
	const wanted = 4
	r := requestBuffers{count: wanted, kind: typeVideoCapture, memory: memoryMmap}
	if err := ioctl(d.fd, reqBufs, &r); err != nil {
		return fmt.Errorf("asking for buffers: %w", err)
	}
	for i := range r.count {
		b := buffer{index: i, kind: typeVideoCapture, memory: memoryMmap}
		if err := ioctl(d.fd, queryBuf, &b); err != nil {
			return fmt.Errorf("locating a buffer: %w", err)
		}
		memory, err := unix.Mmap(d.fd, int64(uint32(b.offset)), int(b.length), unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return fmt.Errorf("mapping a buffer: %w", err)
		}
		d.buffers = append(d.buffers, memory)
		if err := ioctl(d.fd, queueBuf, &b); err != nil {
			return fmt.Errorf("queueing a buffer: %w", err)
		}
	}
	kind := int32(typeVideoCapture)
	if err := ioctl(d.fd, streamOn, &kind); err != nil {
		return fmt.Errorf("starting the stream: %w", err)
	}
	return nil
}

// Next waits for a frame and lends it to use. The data belongs to the driver
// again when use returns, and has at least all the luma of the layout. After
// an unplug the error is ENODEV.
func (d *Device) Next(ctx context.Context, use func(data []byte, captured time.Time)) error {
	b, err := d.dequeue(ctx)
	if err != nil {
		return err
	}
	memory := d.buffers[b.index]
	good := b.flags&flagError == 0 && int64(b.bytesUsed) >= d.layout.leastBytes() && int64(b.bytesUsed) <= int64(len(memory))
	if good {
		use(memory[:b.bytesUsed], b.captured())
	}
	if err := ioctl(d.fd, queueBuf, &b); err != nil || good {
		return err
	}
	return ErrBadBuffer
}

func (d *Device) dequeue(ctx context.Context) (buffer, error) {
	const (
		checkContextMs = 200
		mostIOFails    = 3 // EIO may pass, but a failed queue returns it for ever
	)
	b := buffer{kind: typeVideoCapture, memory: memoryMmap}
	for ctx.Err() == nil {
		fds := [1]unix.PollFd{{Fd: int32(d.fd), Events: unix.POLLIN}}
		if _, err := unix.Poll(fds[:], checkContextMs); err != nil && !errors.Is(err, unix.EINTR) {
			return b, err
		}
		if fds[0].Revents == 0 {
			continue
		}
		switch err := ioctl(d.fd, dequeueBuf, &b); {
		case err == nil:
			d.ioFails = 0
			return b, nil
		case errors.Is(err, unix.EIO) && d.ioFails < mostIOFails:
			d.ioFails++
			return b, ErrBadBuffer
		case !errors.Is(err, unix.EAGAIN):
			return b, err
		case fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0:
			return b, unix.EIO
		}
	}
	return b, ctx.Err()
}

// captured turns the driver's time stamp into Go's time, if it is credible.
func (b *buffer) captured() time.Time {
	var clock unix.Timespec
	now, err := time.Now(), unix.ClockGettime(unix.CLOCK_MONOTONIC, &clock)
	age := time.Duration(clock.Nano() - b.timestamp.Nano())
	if err != nil || b.flags&flagTimestampMask != flagTimestampMonotonic || age < 0 || age > time.Second {
		return now
	}
	return now.Add(-age)
}
