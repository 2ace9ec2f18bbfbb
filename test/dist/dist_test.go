//go:build dist

package dist

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// folder is a place to run shell scripts in.
type folder struct {
	*testing.T
	path string
}

func (f folder) run(script string) string {
	f.Helper()
	bash := exec.Command("bash", "-ec", script)
	bash.Dir = f.path
	output, err := bash.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (f folder) expect(script string, texts ...string) {
	f.Helper()
	output := f.run(script)
	for _, text := range texts {
		if !strings.Contains(output, text) {
			f.Errorf("%s did not print %q:\n%s", script, text, output)
		}
	}
}

// clone returns a new folder with the project in snowface/, and a portrait in face.jpg.
func clone(t *testing.T, setUp string) folder {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("ORIGIN", "file://"+root)
	f := folder{t, t.TempDir()}
	f.run(setUp + `; git clone -q "$ORIGIN" snowface; cp snowface/internal/scene/photos/astronaut.jpg face.jpg`)
	return f
}

func TestGoInstallNeedsNoOtherFile(t *testing.T) {
	f := clone(t, "true")
	f.run("GOBIN=$PWD/bin go -C snowface install ./cmd/snowface; rm -rf snowface")
	f.run("mkdir frames; for n in {10..39}; do cp face.jpg frames/$n.jpg; done")
	f.expect("env -i bin/snowface run --replay --json --source frames", `"arrived"`, `"left"`)
}

func TestDist(t *testing.T) {
	const build = "make -s -C snowface dist; mv snowface/dist/* ."
	f, other := clone(t, "umask 022"), clone(t, "umask 077")
	f.run(build)
	other.run("umask 077; export TZ=Asia/Tokyo GOCACHE=$PWD/cache; " + build)
	f.run("sha256sum --check SHA256SUMS")
	f.expect("cat SHA256SUMS", other.run("cat SHA256SUMS"))
	version := strings.TrimSpace(f.run("cd snowface; scripts/version.sh"))

	for arch, emulator := range map[string]string{
		"amd64": "qemu-x86_64-static -cpu qemu64", "arm64": "qemu-aarch64-static -cpu cortex-a53", "armhf": "qemu-arm-static -cpu arm1176",
	} {
		t.Run(arch, func(t *testing.T) {
			f, name := folder{t, f.path}, "snowface_"+version+"_"+arch
			f.expect("dpkg-deb --field "+name+".deb", "Architecture: "+arch, "Version: "+version+"\n", "ffmpeg", "rpicam-apps")
			f.expect("dpkg-deb --info "+name+".deb conffiles", "/etc/snowface/snowface.yaml")
			f.run("dpkg-deb --extract " + name + ".deb " + arch + "; cmp " + arch + "/usr/bin/snowface " + name)
			f.expect(emulator+" ./"+name+" version", version)
			f.expect(emulator+" ./"+name+" detect --json face.jpg", `"score"`)
			checkSmallAndStatic(t, filepath.Join(f.path, name))
		})
	}

	f.expect("MANWIDTH=80 man --warnings -l amd64/usr/share/man/man1/snowface.1.gz 2>warnings; test ! -s warnings", "pins-off", "--min-face")
	complete := `source amd64/usr/share/bash-completion/completions/snowface
		complete() { COMP_WORDS=(snowface "$@") COMP_CWORD=$#; _snowface "amd64/usr/bin/snowface"; echo "[${COMPREPLY[*]}]"; }; complete `
	f.expect(complete+"do", "[doctor]")
	f.expect(complete+"detect --json --min", "[--min-face]")
}

func checkSmallAndStatic(t *testing.T, path string) {
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("the binary has %d bytes", info.Size())
	if info.Size() >= 15_000_000 {
		t.Error("that is 15 MB or more")
	}
	binary, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if binary.Section(".interp") != nil || binary.Section(".symtab") != nil {
		t.Error("it is not static, or not stripped")
	}
}
