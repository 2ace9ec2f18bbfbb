package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"snowface/daemon/presence"
)

const (
	previewPixels   = 960 * 540 // a larger picture is thinned out to this
	previewQuality  = 70
	previewInterval = 60 * time.Millisecond // under a frame at 15 fps
	previewPatience = 3 * time.Second
	// previewRest is the pause after encoding, as a multiple of the time that
	// took: on a slow board all viewers together get a quarter of a core.
	previewRest = 3
)

var errNoPicture = errors.New("the camera gives no picture")

// preview makes JPEGs on demand. Viewers who ask at the same time share one,
// and none is kept, so no picture outlives the privacy switch.
type preview struct {
	requests chan *capture // unbuffered: a send waits for the next frame
	shared   singleflight.Group
	next     time.Time // no capture before this
}

// capture is memory that a viewer lends to the frame loop.
type capture struct {
	picture image.Gray
	state   presence.State
	filled  chan struct{}
}

// captures gives its memory back some time after the last viewer has gone.
var captures = sync.Pool{New: func() any {
	return &capture{
		picture: image.Gray{Pix: make([]uint8, previewPixels)},
		state:   presence.State{Tracks: make([]presence.Track, 0, presence.MaxTracks), Zones: make([]presence.ZoneState, 0, 64)},
		filled:  make(chan struct{}, 1),
	}
}}

func (p *preview) offer(picture *image.Gray, state *presence.State) {
	select {
	case c := <-p.requests:
		thin(&c.picture, picture)
		c.state.CopyFrom(state)
		c.filled <- struct{}{}
	default:
	}
}

// thin copies every nth pixel of every nth row, for the least n that fits dst.
func thin(dst, src *image.Gray) {
	step, size := 1, src.Rect.Size()
	for size.X*size.Y > len(dst.Pix) {
		step++
		size = src.Rect.Size().Div(step)
	}
	dst.Rect, dst.Stride = image.Rectangle{Max: size}, size.X
	for y := range size.Y {
		from, to := src.Pix[y*step*src.Stride:], dst.Pix[y*size.X:][:size.X]
		if step == 1 {
			copy(to, from)
			continue
		}
		for x := range to {
			to[x] = from[x*step]
		}
	}
}

// still is an encoded picture, with the Frame that belongs to it as JSON.
type still struct {
	jpeg, frame []byte
}

func (p *preview) take() (still, error) {
	time.Sleep(time.Until(p.next))
	c := captures.Get().(*capture)
	defer captures.Put(c)
	select {
	case p.requests <- c:
		<-c.filled
	case <-time.After(previewPatience):
		return still{}, errNoPicture
	}
	start := time.Now()
	encoded := bytes.NewBuffer(make([]byte, 0, 48<<10))
	if err := jpeg.Encode(encoded, &c.picture, &jpeg.Options{Quality: previewQuality}); err != nil {
		return still{}, err
	}
	p.next = start.Add(min(max(previewInterval, (1+previewRest)*time.Since(start)), previewPatience))
	frame, err := json.Marshal(newFrame(&c.state))
	return still{encoded.Bytes(), frame}, err
}

// servePicture answers with the next frame. The page asks again only when it
// has shown the last, so a slow viewer gets fewer pictures and never old ones.
func (p *preview) servePicture(w http.ResponseWriter, r *http.Request) {
	select {
	case <-r.Context().Done():
		http.Error(w, errNoPicture.Error(), http.StatusServiceUnavailable)
	case result := <-p.shared.DoChan("", func() (any, error) { return p.take() }):
		if result.Err != nil {
			http.Error(w, result.Err.Error(), http.StatusServiceUnavailable)
			return
		}
		taken := result.Val.(still)
		w.Header().Set("Content-Type", "image/jpeg")
		w.Header().Set("Content-Length", strconv.Itoa(len(taken.jpeg)))
		w.Header().Set("Snowface-Frame", string(taken.frame))
		_, _ = w.Write(taken.jpeg) // fails only if the viewer has gone
	}
}
