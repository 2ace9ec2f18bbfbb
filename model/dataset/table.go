package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// farthest bounds coordinates, so that they convert safely to a 32-bit int.
const farthest = 1e6

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// row is one line of a table. Its getters keep the first error in err.
type row struct {
	columns map[string]int
	fields  []string
	err     error
}

func (r *row) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *row) text(column string) string {
	if i, known := r.columns[column]; known && i < len(r.fields) {
		return r.fields[i]
	}
	return ""
}

func (r *row) number(column string) float64 {
	text := r.text(column)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.fail("%s is %q: write a number such as 12.5", column, text)
	}
	return value
}

func (r *row) numberOr(column string, absent float64) float64 {
	if r.text(column) == "" {
		return absent
	}
	return r.number(column)
}

func (r *row) image() string {
	name := path.Clean(strings.ReplaceAll(r.text("image"), `\`, "/"))
	if name == "." || path.IsAbs(name) {
		r.fail("image is %q: write a path relative to the folder", r.text("image"))
	}
	return name
}

func (r *row) rect() Rect {
	box := Rect{r.number("x"), r.number("y"), r.number("w"), r.number("h")}
	if box.W <= 0 || box.H <= 0 {
		r.fail("the box is %v×%v: w and h must be above 0", box.W, box.H)
	}
	if max(math.Abs(box.X), math.Abs(box.Y), box.W, box.H) > farthest {
		r.fail("x, y, w and h must be within %.0f pixels", farthest)
	}
	return box
}

// readTable calls visit on each row of tab-separated text that has a header.
func readTable(text io.Reader, required []string, visit func(*row)) error {
	decoded, err := io.ReadAll(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	reader := csv.NewReader(strings.NewReader(lineEnds.Replace(string(decoded))))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = '\t', -1, true
	var current row
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		if slices.Max(fields) == "" {
			continue
		}
		if current.columns == nil {
			current.columns, current.err = readHeader(fields, required)
		} else {
			current.fields = fields
			visit(&current)
		}
		if current.err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, current.err)
		}
	}
	if current.columns == nil {
		return errors.New("the file is empty")
	}
	return nil
}

func readHeader(names, required []string) (map[string]int, error) {
	columns := map[string]int{}
	for i, name := range names {
		name = strings.ToLower(name)
		if _, twice := columns[name]; !twice {
			columns[name] = i
		} else if slices.Contains(required, name) {
			return nil, fmt.Errorf("the header has two columns %q", name)
		}
	}
	for _, name := range required {
		if _, found := columns[name]; !found {
			return nil, fmt.Errorf("the header has no column %q: the first line must name %s, with tabs between", name, strings.Join(required, ", "))
		}
	}
	return columns, nil
}

// parseFile names the file in the errors of parse.
func parseFile[T any](name string, parse func(io.Reader) (T, error)) (T, error) {
	file, err := os.Open(name)
	if err != nil {
		return *new(T), err
	}
	defer file.Close()
	result, err := parse(file)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return result, err
}
