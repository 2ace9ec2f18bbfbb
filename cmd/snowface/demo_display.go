package main

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"strings"
	"time"

	"snowface/daemon/presence"
)

const demoCredit = "Photos: NASA, US Navy, SpaceX (public domain), Rachel Michetti (CC0)"

// printDemo gives a line for each event and change of the pin, and the faces once a second.
func printDemo(out io.Writer, page string, moments <-chan *demoMoment) {
	fmt.Fprintf(out, "%s\n%s\n%s\n", page, demoCredit, describeDemoPin(false))
	var pin bool
	var facesShown time.Time
	for moment := range moments {
		for _, event := range moment.events {
			fmt.Fprintln(out, describeDemoEvent(event))
		}
		if moment.pin != pin {
			pin = moment.pin
			fmt.Fprintln(out, describeDemoPin(pin))
		}
		if faces := describeDemoFaces(moment.state.Tracks); faces != "" && moment.state.Time.Sub(facesShown) >= time.Second {
			facesShown = moment.state.Time
			fmt.Fprintln(out, faces)
		}
	}
}

func describeDemoPin(active bool) string {
	if active {
		return fmt.Sprint(demoPin, " (simulated): ON")
	}
	return fmt.Sprint(demoPin, " (simulated): OFF")
}

func describeDemoEvent(event presence.Event) string {
	text := fmt.Sprintf("%s face #%d %s", event.Time.Format(time.TimeOnly), event.Track, event.Type)
	if event.Type == presence.Left {
		text += fmt.Sprintf(" after %.1f s", event.Duration.Seconds())
	}
	return text
}

func describeDemoFaces(tracks []presence.Track) string {
	var faces []string
	for _, t := range tracks {
		if t.Visible {
			faces = append(faces, fmt.Sprintf("#%d %d px at %d,%d score %.2f", t.ID, t.W, t.X, t.Y, t.Score))
		}
	}
	return strings.Join(faces, "   ")
}

// Terminal control sequences, and colours of the 256-colour palette.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l" // a blank screen, with no cursor or line wrap
	leaveScreen = "\x1b[?7h\x1b[?25h\x1b[?1049l"
	cursorHome  = "\x1b[H"
	endLine     = "\x1b[0m\x1b[K\r\n"
	clearBelow  = "\x1b[J"
	lampOn      = "\x1b[1;32m● "
	lampOff     = "○ "

	paletteGreen, paletteBlack, paletteGreys = 46, 232, 24
)

// The terminal picture's limits, in character cells.
const (
	demoTextRows = 5
	demoMaxWidth = 120
)

// drawDemo shows the picture with its boxes, two pixels to a character.
func drawDemo(out io.Writer, page string, moments <-chan *demoMoment) {
	fmt.Fprint(out, enterScreen)
	defer fmt.Fprint(out, leaveScreen)
	var screen bytes.Buffer
	var lastEvent string
	for moment := range moments {
		for _, event := range moment.events {
			lastEvent = describeDemoEvent(event)
		}
		if len(moments) > 0 {
			continue
		}
		lamp := lampOff
		if moment.pin {
			lamp = lampOn
		}
		screen.WriteString(cursorHome)
		drawPicture(&screen, moment.picture, &moment.state)
		screen.WriteString(strings.Join([]string{
			lamp + describeDemoPin(moment.pin), describeDemoFaces(moment.state.Tracks), lastEvent,
			page + "   Ctrl-C stops", demoCredit + clearBelow,
		}, endLine))
		_, _ = screen.WriteTo(out) // a terminal that has gone sends SIGHUP
	}
}

// drawPicture overwrites the picture's shades with palette colours.
func drawPicture(screen *bytes.Buffer, picture *image.Gray, state *presence.State) {
	size := picture.Rect.Size()
	for i, shade := range picture.Pix {
		picture.Pix[i] = uint8(paletteBlack + int(shade)*paletteGreys/256)
	}
	for _, t := range state.Tracks {
		if !t.Visible {
			continue
		}
		box := image.Rect(t.X, t.Y, t.X+t.W, t.Y+t.H)
		box = image.Rectangle{Min: box.Min.Mul(size.X).Div(state.Frame.X), Max: box.Max.Mul(size.X).Div(state.Frame.X)}
		outline := box.Inset(-1).Intersect(picture.Rect)
		for y := outline.Min.Y; y < outline.Max.Y; y++ {
			for x := outline.Min.X; x < outline.Max.X; x++ {
				if !image.Pt(x, y).In(box) {
					picture.Pix[picture.PixOffset(x, y)] = paletteGreen
				}
			}
		}
	}
	for y := 0; y+1 < size.Y; y += 2 {
		var last [2]uint8
		for x := range size.X {
			if cell := [2]uint8{picture.GrayAt(x, y).Y, picture.GrayAt(x, y+1).Y}; cell != last {
				last = cell
				fmt.Fprintf(screen, "\x1b[38;5;%d;48;5;%dm", cell[0], cell[1])
			}
			screen.WriteString("▀")
		}
		screen.WriteString(endLine)
	}
}

// shrinkForTerminal averages square blocks of the smallest size that fits the terminal.
func shrinkForTerminal(frame *image.Gray, terminal image.Point) *image.Gray {
	room := image.Pt(min(terminal.X, demoMaxWidth), 2*(terminal.Y-demoTextRows))
	if room.X <= 0 || room.Y <= 0 {
		return &image.Gray{}
	}
	size := frame.Rect.Size()
	block := max((size.X+room.X-1)/room.X, (size.Y+room.Y-1)/room.Y)
	small := image.NewGray(image.Rectangle{Max: size.Div(block)})
	for i := range small.Pix {
		corner, sum := frame.PixOffset(i%small.Stride*block, i/small.Stride*block), 0
		for y := range block {
			for _, shade := range frame.Pix[corner+y*frame.Stride:][:block] {
				sum += int(shade)
			}
		}
		small.Pix[i] = uint8(sum / (block * block))
	}
	return small
}
