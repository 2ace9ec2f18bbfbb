// Package systemd_test checks the unit files. The board test runs them.
package systemd_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestUnitsAreHardened(t *testing.T) {
	for _, unit := range []string{"./snowface.service", "./snowface@.service"} {
		// The threshold is in tenths of the rating.
		output, err := exec.Command("systemd-analyze", "security", "--offline=true", "--threshold=20", unit).CombinedOutput()
		if err != nil || strings.Contains(string(output), "ignoring") {
			t.Errorf("%s is rated over 2.0, or has a line that systemd does not take: %v\n%s", unit, err, output)
		}
	}
}

// systemd cannot include one unit in another, so the template is a copy.
func TestTemplateDiffersOnlyInItsInstance(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	want := strings.NewReplacer(
		"face detector\n", "face detector (%i)\n",
		"snowface run\n", "snowface run --config /etc/snowface/%i.yaml\n",
		"snowface pins-off\n", "snowface pins-off --config /etc/snowface/%i.yaml\n",
		"Directory=snowface\n", "Directory=snowface@%i\n",
	).Replace(read("snowface.service"))
	if read("snowface@.service") != want {
		t.Errorf("snowface@.service should be:\n%s", want)
	}
}
