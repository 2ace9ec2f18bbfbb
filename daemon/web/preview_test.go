package web

import (
	"encoding/json"
	"image"
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"snowface/internal/scene"
	"snowface/internal/testkit"
)

func TestPictureComesWithItsOwnBoxes(t *testing.T) {
	f := start(t, "")
	picture, state := visitor()
	want := state.Tracks[0]
	f.film(picture, state)
	got := f.get("/picture.jpg")
	decoded, err := jpeg.Decode(strings.NewReader(got.body))
	if err != nil || decoded.Bounds() != picture.Rect {
		t.Fatalf("status %d: %v", got.status, err)
	}
	if door := int(decoded.(*image.Gray).GrayAt(560, 400).Y) - int(picture.GrayAt(560, 400).Y); door*door > 9 {
		t.Errorf("the door is %d levels off", door)
	}
	var frame Frame
	if err := json.Unmarshal([]byte(got.header.Get("Snowface-Frame")), &frame); err != nil || len(frame.Tracks) != 1 || frame.Tracks[0] != want {
		t.Errorf("frame %+v, error %v", frame, err)
	}

	f.locked(func() { f.status.Camera.Privacy = true })
	testkit.Until(t, "the picture to be gone", func() bool { return f.get("/picture.jpg").status == http.StatusServiceUnavailable })
}

func TestThinFitsAnyPictureIntoThePreview(t *testing.T) {
	for _, c := range []struct{ from, to image.Point }{
		{image.Pt(640, 480), image.Pt(640, 480)},
		{image.Pt(1080, 1920), image.Pt(540, 960)},
		{image.Pt(4000, 3001), image.Pt(800, 600)},
	} {
		padded := image.NewGray(image.Rect(0, 0, c.from.X+13, c.from.Y))
		src := padded.SubImage(image.Rectangle{Max: c.from}).(*image.Gray)
		scene.Fill(src, image.Rectangle{Min: c.from.Div(2), Max: c.from}, 200)
		dst := &captures.Get().(*capture).picture
		thin(dst, src)
		middle := c.to.Div(2)
		if dst.Rect.Size() != c.to || dst.GrayAt(middle.X-2, middle.Y+2).Y != 0 || dst.GrayAt(middle.X+2, middle.Y+2).Y != 200 {
			t.Errorf("%v became %v, or its content moved", c.from, dst.Rect.Size())
		}
	}
}
