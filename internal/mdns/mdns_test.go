package mdns

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyLocalNamesGoToTheSystem(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\n[ \"$3\" != absent.local ] && echo \"192.0.2.7 STREAM $3\"\n"
	if err := os.WriteFile(filepath.Join(dir, "getent"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for given, want := range map[string]string{
		"cam.LOCAL:81": "192.0.2.7:81", "absent.local:81": "absent.local:81", "cam.example:81": "cam.example:81",
	} {
		if got := Resolve(t.Context(), given); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}
