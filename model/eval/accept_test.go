//go:build accept

package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"snowface/model/dataset"
)

func TestAcceptScorerReproducesThePeersFigures(t *testing.T) {
	data := os.Getenv("DATA")
	if data == "" {
		t.Fatal("set DATA to the data folder")
	}
	for name, want := range map[string]string{
		"fddb":        "haar 0.724 0.779 0.808 pico 0.732 0.772 0.799 yunet10 0.835 0.878 0.911 yunet20 0.877 0.951 0.967",
		"cmu-mit":     "haar 0.841 0.883 0.898 pico 0.658 0.689 0.759 yunet10 0.840 0.875 0.904 yunet20 0.922 0.943 0.971",
		"cmu-rotated": "haar 0.152 0.242 pico 0.256 0.314 yunet10 0.682 0.807 yunet20 0.744 0.834",
	} {
		set, err := dataset.Load(filepath.Join(data, "bench", name))
		if err != nil {
			t.Fatal(err)
		}
		peers, err := set.Peers()
		if err != nil {
			t.Fatal(err)
		}
		var figures []string
		protocol := ProtocolFor(set.Dir)
		for _, peer := range peers {
			figures = append(figures, peer.Name)
			result := Score(set, peer, protocol.MinFace)
			for _, n := range protocol.Alarms {
				figures = append(figures, fmt.Sprintf("%.3f", result.Recall(n)))
			}
		}
		if got := strings.Join(figures, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}
