package dataset

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const labels = "image\tkind\tx\ty\tw\th\tyaw\tsource\n" +
	"a/1.jpg\tface\t-1.5\t2\t8\t18\t0.1\tzoo\n" +
	"2.jpg\tempty\t\t\t\t\n" +
	"a/1.jpg\tignore\t3\t4\t5\t5\n"

var labelled = []Image{
	{Name: "a/1.jpg", Boxes: []Box{
		{Rect: Rect{-1.5, 2, 8, 18}, Kind: Face, Confidence: 1, Pixels: 12, Yaw: 0.1, Source: "zoo"},
		{Rect: Rect{3, 4, 5, 5}, Kind: Ignore, Confidence: 1, Pixels: 5},
	}},
	{Name: "2.jpg"},
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(labels)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":           labels,
		"CRLF":            strings.ReplaceAll(labels, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(labels, "\n", "\r"),
		"byte-order mark": "\ufeff" + labels,
		"UTF-16":          utf16,
		"blank lines":     "\n" + strings.ReplaceAll(labels, "\n", "\n\t \t\n\n"),
		"capitals":        strings.NewReplacer("image", "Image", "face", "FACE", "\tx", "\tX").Replace(labels),
		"padding":         strings.ReplaceAll(labels, "\t", " \t "),
		"quotes":          strings.ReplaceAll(labels, "a/1.jpg", `"a/1.jpg"`),
		"Windows path":    strings.Replace(labels, "a/1.jpg", `.\a\1.jpg`, 1),
		"unknown column":  "note\t" + strings.ReplaceAll(labels, "\n", "\n\t"),
	} {
		if got, err := parseLabels(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, labelled) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestBadLabelsNameTheCause(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{labels, "", "empty"},
		{labels, "image\tkind\tx\ty\tw\th\n", "no rows"},
		{"\t", ",", "with tabs between"},
		{"yaw", "X", `two columns "x"`},
		{"-1.5", "-1,5", `line 2: x is "-1,5"`},
		{"0.1", "NaN", `line 2: yaw is "NaN"`},
		{"ignore", "cat", `line 4: kind is "cat"`},
		{"\t5\t5", "\t5", `line 4: h is ""`},
		{"\t5\t5", "\t5\t0", "above 0"},
		{"\t5\t5", "\t5\t1e30", "within"},
		{"2.jpg", "/2.jpg", "line 3: image"},
		{"zoo", `"zoo`, "line 2"},
	} {
		_, err := parseLabels(strings.NewReader(strings.ReplaceAll(labels, c.old, c.changed)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: error %v, want %q", c.changed, c.old, err, c.want)
		}
	}
}

func TestLoadAndPeers(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		t.Helper()
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("labels.tsv", labels)
	set, err := Load(dir)
	if err != nil || set.Images[0].Path != filepath.Join(dir, "a", "1.jpg") {
		t.Fatalf("%+v, %v", set, err)
	}
	if peers, err := set.Peers(); len(peers) != 0 || err != nil {
		t.Fatalf("without a peers folder: %v, %v", peers, err)
	}
	const header = "score\timage\tx\ty\tw\th\n"
	write("peers/haar.TSV", header+"-7\t2.jpg\t1\t2\t3\t4\n")
	write("peers/notes.txt", "not a table")
	want := []Run{{Name: "haar", Detections: [][]Detection{nil, {{Rect{1, 2, 3, 4}, -7}}}}}
	if peers, err := set.Peers(); !reflect.DeepEqual(peers, want) || err != nil {
		t.Fatalf("%v, %v", peers, err)
	}
	write("peers/stray.tsv", header+"1\t3.jpg\t1\t2\t3\t4\n")
	if _, err := set.Peers(); err == nil || !strings.Contains(err.Error(), `stray.tsv: line 2: image "3.jpg"`) {
		t.Fatalf("a row for an unlabelled image: %v", err)
	}
}

func FuzzTables(f *testing.F) {
	f.Add(labels)
	f.Add("image\tx\ty\tw\th\tscore\n2.jpg\t1\t2\t3\t4\t5\n")
	f.Fuzz(func(t *testing.T, text string) {
		check := func(r Rect) {
			if !(r.W > 0 && r.H > 0 && r.Side() <= farthest) {
				t.Errorf("accepted %v", r)
			}
		}
		images, _ := parseLabels(strings.NewReader(text))
		for _, image := range images {
			for _, box := range image.Boxes {
				check(box.Rect)
			}
		}
		if detections, err := (&Set{Images: labelled}).parseDetections(strings.NewReader(text)); err == nil {
			for _, detection := range append(detections[0], detections[1]...) {
				check(detection.Rect)
			}
		}
	})
}
