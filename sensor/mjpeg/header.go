package mjpeg

import (
	"bytes"
	"encoding/binary"
	"image"
)

// Markers, from table B.1.
const (
	markerBaseline        = 0xc0
	markerExtended        = 0xc1
	markerHuffman         = 0xc4
	markerArithmetic      = 0xcc
	markerLastFrame       = 0xcf
	markerRestart         = 0xd0 // and the next seven
	markerStart           = 0xd8
	markerEnd             = 0xd9
	markerScan            = 0xda
	markerQuantization    = 0xdb
	markerRestartInterval = 0xdd
	markerJFIF            = 0xe0
	markerAdobe           = 0xee
)

const (
	blockSide    = 8
	blockSize    = blockSide * blockSide
	maxSampling  = 4  // blocks of one component along each side of an MCU
	maxMCUBlocks = 10 // B.2.3
	tableSlots   = 4
)

// header is what the segments before the first scan's data say.
type header struct {
	size            image.Point
	components      [3]component // luma first
	componentCount  int
	restartInterval int // in MCUs; 0 for none
	quantization    [tableSlots]quantizationTable
	dc, ac          [tableSlots]huffmanSpec
	jfif, adobeRGB  bool

	// The scan is a grid of minimum coded units (MCUs). Each holds a rectangle
	// of luma blocks, then the blocks of scanned-1 chroma components.
	scanned  int
	mcus     image.Point
	sampling image.Point // luma blocks in an MCU
}

type component struct {
	id                   byte
	sampling             image.Point
	quantization, dc, ac byte // table slots
}

type quantizationTable struct {
	defined bool
	steps   [blockSize]uint16 // in zigzag order
}

type segment struct {
	marker byte
	body   []byte
}

func (s segment) isFrameHeader() bool {
	return s.marker >= markerBaseline && s.marker <= markerLastFrame && s.marker != markerHuffman && s.marker != markerArithmetic
}

func cutStartMarker(frame []byte) ([]byte, error) {
	rest, found := bytes.CutPrefix(frame, []byte{0xff, markerStart})
	if !found {
		return nil, errNotJPEG
	}
	return rest, nil
}

// cutMarker finds the next marker, past any stray bytes: some cameras pad
// their segments and restart intervals. The marker is 0 if there is none.
func cutMarker(data []byte) (marker byte, rest []byte) {
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 || at == len(data)-1 {
			return 0, nil
		}
		if data = data[at+1:]; data[0] != 0 && data[0] != 0xff {
			return data[0], data[1:]
		}
	}
}

func cutSegment(data []byte) (s segment, rest []byte, err error) {
	marker, rest := cutMarker(data)
	if marker == markerEnd || len(rest) < 2 {
		return s, nil, errCutShort
	}
	if marker >= markerRestart && marker <= markerStart { // these have no body
		return segment{marker: marker}, rest, nil
	}
	length := int(binary.BigEndian.Uint16(rest))
	if length < 2 || length > len(rest) {
		return s, nil, errCutShort
	}
	return segment{marker, rest[2:length]}, rest[length:], nil
}

// parse reads up to the first scan, and returns the data from there on.
func (h *header) parse(frame []byte) ([]byte, error) {
	*h = header{dc: standardDC, ac: standardAC}
	rest, err := cutStartMarker(frame)
	for err == nil {
		var s segment
		switch s, rest, err = cutSegment(rest); {
		case s.marker == markerScan:
			return rest, h.parseScan(s.body)
		case s.isFrameHeader():
			err = h.parseFrame(s)
		case s.marker == markerQuantization:
			err = h.parseQuantization(s.body)
		case s.marker == markerHuffman:
			err = h.parseHuffman(s.body)
		case s.marker == markerRestartInterval && len(s.body) >= 2:
			h.restartInterval = int(binary.BigEndian.Uint16(s.body))
		case s.marker == markerJFIF && bytes.HasPrefix(s.body, []byte("JFIF\x00")):
			h.jfif = true
		case s.marker == markerAdobe && len(s.body) >= 12 && bytes.HasPrefix(s.body, []byte("Adobe")):
			h.adobeRGB = s.body[11] == 0
		}
	}
	return nil, err
}

func frameSize(body []byte) (image.Point, error) {
	if len(body) < 6 {
		return image.Point{}, errFrameHeader
	}
	size := image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
	if size.X == 0 || size.Y == 0 {
		return image.Point{}, errFrameHeader
	}
	return size, nil
}

// parseFrame follows B.2.2.
func (h *header) parseFrame(s segment) error {
	size, err := frameSize(s.body)
	switch {
	case err != nil || h.componentCount != 0 || len(s.body) != 6+3*int(s.body[5]):
		return errFrameHeader
	case s.marker != markerBaseline && s.marker != markerExtended:
		return errProcess
	case s.body[0] != 8:
		return errDepth
	case s.body[5] != 1 && s.body[5] != 3:
		return errColour
	case size.X > maxPixels/size.Y:
		return errTooLarge
	}
	h.size, h.componentCount = size, int(s.body[5])
	for i := range h.componentCount {
		fields := s.body[6+3*i:]
		c := component{id: fields[0], sampling: image.Pt(int(fields[1]>>4), int(fields[1]&15)), quantization: fields[2]}
		if !c.sampling.In(image.Rect(1, 1, maxSampling+1, maxSampling+1)) || c.quantization >= tableSlots {
			return errFrameHeader
		}
		h.components[i] = c
	}
	return nil
}

// parseQuantization follows B.2.4.1.
func (h *header) parseQuantization(body []byte) error {
	for len(body) > 0 {
		width, slot := 1+int(body[0]>>4), body[0]&15
		if body = body[1:]; width > 2 || slot >= tableSlots || len(body) < width*blockSize {
			return errQuantization
		}
		table := &h.quantization[slot]
		table.defined = true
		for k := range table.steps {
			table.steps[k] = uint16(body[k])
			if width == 2 {
				table.steps[k] = binary.BigEndian.Uint16(body[2*k:])
			}
		}
		body = body[width*blockSize:]
	}
	return nil
}

// parseHuffman follows B.2.4.2.
func (h *header) parseHuffman(body []byte) error {
	for len(body) > 0 {
		class, slot := body[0]>>4, body[0]&15
		spec, rest, ok := cutHuffmanSpec(body[1:])
		switch {
		case !ok || class > 1 || slot >= tableSlots:
			return errHuffmanTable
		case class == 0:
			h.dc[slot] = spec
		default:
			h.ac[slot] = spec
		}
		body = rest
	}
	return nil
}

// parseScan follows B.2.3. The first scan must hold all components, or luma alone.
func (h *header) parseScan(body []byte) error {
	switch {
	case h.componentCount == 0:
		return errFrameHeader
	case len(body) < 6 || len(body) != 4+2*int(body[0]) || int(body[0]) > h.componentCount:
		return errScanHeader
	case !h.quantization[h.components[0].quantization].defined:
		return errQuantization
	case h.isRGB():
		return errColour
	}
	h.scanned = int(body[0])
	for i := range h.scanned {
		c := &h.components[i]
		if c.id != body[1+2*i] {
			return errLayout
		}
		if c.dc, c.ac = body[2+2*i]>>4, body[2+2*i]&15; c.dc >= tableSlots || c.ac >= tableSlots {
			return errScanHeader
		}
	}
	return h.layOut()
}

// isRGB goes by the same signs as libjpeg.
func (h *header) isRGB() bool {
	c := &h.components
	return h.componentCount == 3 && !h.jfif && (h.adobeRGB || c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B')
}

// layOut follows A.2.
func (h *header) layOut() error {
	h.sampling = h.components[0].sampling
	blocks := 0
	for _, c := range h.components[:h.componentCount] {
		if c.sampling.X > h.sampling.X || c.sampling.Y > h.sampling.Y {
			return errLayout
		}
		blocks += c.sampling.X * c.sampling.Y
	}
	if h.scanned == 1 {
		h.sampling = image.Pt(1, 1)
	} else if blocks > maxMCUBlocks || lanes%h.sampling.X != 0 {
		return errLayout
	}
	h.mcus = image.Pt(ceilDiv(h.size.X, blockSide*h.sampling.X), ceilDiv(h.size.Y, blockSide*h.sampling.Y))
	return nil
}
