package daemon

import (
	"context"
	"image"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"snowface/daemon/presence"
	"snowface/daemon/scan"
	"snowface/internal/scene"
	"snowface/model"
	"snowface/sensor"
)

// BenchmarkQuietFrame gives the CPU time of scanning and tracking at 640×480 and 15 fps, the
// full scan of each second included, in turn with full scans of the same frames.
func BenchmarkQuietFrame(b *testing.B) {
	network, err := model.Default()
	must(b, err)
	for _, name := range []string{"empty", "poster", "reader"} {
		b.Run(name, func(b *testing.B) {
			pictures := make([]*image.Gray, 7)
			for i := range pictures {
				if pictures[i] = scene.Room(640, 480); name != "empty" {
					scene.Person(pictures[i], scene.Astronaut(), 320, 240, 90)
				}
				scene.Noise(pictures[i], 3, uint64(i))
			}
			settings := testSettings()
			if settings.Presence.StaticAfter = 24 * time.Hour; name == "poster" {
				settings.Presence.StaticAfter = time.Second
			}
			detector, err := model.NewDetector(network, model.DefaultOptions(640, 480))
			must(b, err)
			scanner := scan.New(scan.Using(network), scanOptions(settings))
			tracker := presence.NewTracker(new(loop).trackerOptions(settings), presence.Memory{})
			frame := sensor.Frame{Scale: 1, Size: image.Pt(640, 480), Time: time.Now()}
			var view presence.View
			var sparing, full []time.Duration // of a second's frames each
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			for number := 0; b.Loop(); {
				began := threadTime(b)
				for range sceneFPS {
					number++
					frame.Image, frame.Time = pictures[number%len(pictures)], frame.Time.Add(time.Second/sceneFPS)
					faces, err := scanner.Scan(&frame, tracker.Focus(frame.Time))
					if err != nil {
						b.Fatal(err)
					}
					view = presence.View{Time: frame.Time, Size: frame.Size, Faces: faces, Image: frame.Image, Scale: 1}
					tracker.Observe(&view)
				}
				between := threadTime(b)
				_, err := detector.Detect(frame.Image)
				sparing, full = append(sparing, between-began), append(full, threadTime(b)-between)
				must(b, err)
			}
			perFrame := percentile(sparing, 50) / sceneFPS
			b.ReportMetric(perFrame*1e6, "ns/op")
			b.ReportMetric(perFrame/percentile(full, 50), "of-a-full-scan")
		})
	}
}

func threadTime(b *testing.B) time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		b.Fatal(err)
	}
	return time.Duration(now.Nano())
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1e3
}

// handFed is a camera whose clock gains a frame's time with each picture, so
// that visits need not be waited for.
type handFed struct {
	ctx      context.Context
	pictures chan *image.Gray
	clock    time.Time
}

func (*handFed) Info() sensor.Info { return sensor.Info{Name: "hand-fed", Capped: true} }
func (*handFed) Close() error      { return nil }

func (h *handFed) Read(p *sensor.Picture) error {
	select {
	case <-h.ctx.Done():
		return h.ctx.Err()
	case picture := <-h.pictures:
		p.SetGray(picture)
		h.clock = h.clock.Add(time.Second / sceneFPS)
		p.Captured = h.clock
		return nil
	}
}

// BenchmarkFrameToOutputs times 500 arrivals at 640×480, from the moment the
// camera has the confirming frame, which is scanned in full, to a simulated pin
// and to a subscriber of a real broker.
func BenchmarkFrameToOutputs(b *testing.B) {
	r := newRig(b).withBroker()
	r.settings.Presence.Glance, r.settings.Presence.Hold, r.settings.Detector.FullScanEvery = 0, 0, 0
	pictures, counts := make(chan *image.Gray), make(chan int, 1)
	r.options.Detector, r.options.StateFolder = nil, ""
	r.options.Source = func(ctx context.Context) (sensor.Source, error) { return &handFed{ctx, pictures, time.Now()}, nil }
	r.options.OnFrame = func(_ *sensor.Frame, room *presence.State, _ []presence.Event) { counts <- room.Count }
	messages := r.broker.Subscribe(topic+"presence", topic+"event")
	r.start().awaitTopics("status", "online")

	// showUntil returns when the frame that brought the count about was handed over.
	showUntil := func(picture *image.Gray, count int) time.Time {
		for range 100 {
			time.Sleep(2 * time.Millisecond) // every thread goes idle, as between real frames
			sent := time.Now()
			if pictures <- picture; <-counts == count {
				return sent
			}
		}
		b.Fatalf("the count never became %d", count)
		return time.Time{}
	}
	empty, occupied := scene.Room(640, 480), scene.Room(640, 480)
	scene.Person(occupied, scene.Astronaut(), 320, 240, 90)
	var toPin, toSubscriber []time.Duration
	for b.Loop() {
		for range 500 {
			sent := showUntil(occupied, 1)
			on, event := messages.Await(topic+"presence", "ON"), messages.Next(topic+"event")
			r.awaitPin(true)
			changes := r.pins.History(presencePin)
			toPin = append(toPin, changes[len(changes)-1].Time.Sub(sent))
			toSubscriber = append(toSubscriber, max(on.Time.Sub(sent), event.Time.Sub(sent)))
			showUntil(empty, 0)
			messages.Await(topic+"presence", "OFF")
			messages.Next(topic + "event")
			r.awaitPin(false)
		}
	}
	b.ReportMetric(percentile(toPin, 50)*1e6, "ns/op")
	b.ReportMetric(percentile(toPin, 99), "pin-p99-ms")
	b.ReportMetric(percentile(toSubscriber, 50), "subscriber-p50-ms")
	b.ReportMetric(percentile(toSubscriber, 99), "subscriber-p99-ms")
}
